/**
 * Gives an object of any earlier format today's shape. What is stored stays as it is, until it is next written.
 * An export has the same keys as the catalog, under `catalog/`.
 */
export function migrate(key: string, format: number, value: Record<string, unknown>): object {
  // Only here was a sentence a key. Any other that format 1 stored is a verbatim Message as it stands.
  if (format === 1 && /(^|\/)imports\/runs\//.test(key)) {
    const passedOver = Object.entries(value.passedOver as object);
    return { ...value, passedOver: passedOver.map(([reason, crawls]) => ({ reason, crawls })) };
  }
  return value;
}
