const KEPT_BYTES = 2 << 20;

/**
 * Gives a function that returns a buffer of the given size, which is valid until its next call. A new buffer for
 * every page would keep the garbage collector busy.
 */
export function scratch(): (size: number) => Buffer {
  let kept: Buffer | undefined;
  return (size) => {
    if (size > KEPT_BYTES) return Buffer.allocUnsafeSlow(size);
    kept ??= Buffer.allocUnsafeSlow(KEPT_BYTES);
    return kept.subarray(0, size);
  };
}
