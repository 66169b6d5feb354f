/** An object as it was parsed. Its shape is that of its format, which today's types do not describe. */
// biome-ignore lint/suspicious/noExplicitAny: see above
type Stored = Record<string, any>;

/** What format 2 changed, by the key of the object. An export has the same keys, under `catalog/`. */
const FROM_FORMAT_1: [key: RegExp, change: (value: Stored) => Stored][] = [
  // Only here was a sentence a key. Any other that format 1 stored is a verbatim Message as it stands.
  [
    /(^|\/)imports\/runs\//,
    (run) => ({
      ...run,
      passedOver: Object.entries(run.passedOver).map(([reason, crawls]) => ({ reason, crawls })),
    }),
  ],
];

/** Gives an object of any earlier format today's shape. What is stored stays as it is, until it is next written. */
export function migrate(key: string, format: number, value: Stored): Stored {
  const changes = format === 1 ? FROM_FORMAT_1.filter(([pattern]) => pattern.test(key)) : [];
  return changes.reduce((changed, [, change]) => change(changed), value);
}
