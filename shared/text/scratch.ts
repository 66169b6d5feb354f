const KEPT_BYTES = 2 << 20;

/**
 * Gives a function that lends room for as many bytes as it is asked for, until it is next called. New buffers for
 * every page would keep the collector busy.
 */
export function scratch(): (size: number) => Buffer {
  let kept: Buffer | undefined;
  return (size) => {
    if (size > KEPT_BYTES) return Buffer.allocUnsafeSlow(size);
    kept ??= Buffer.allocUnsafeSlow(KEPT_BYTES);
    return kept.subarray(0, size);
  };
}
