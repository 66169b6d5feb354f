/** A RangeSource over bytes in memory. */
export function bufferSource(name, bytes) {
  return {
    name,
    size: bytes.length,
    read: async (offset, length) => bytes.subarray(offset, offset + length),
  };
}
