/** Whether this is `npm run soak`, which runs the files that vitest.config.js lists for it at their full size. */
export const SOAK = import.meta.env.MODE === "soak";
