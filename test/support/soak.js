import { it } from "vitest";

/** Whether this is `npm run soak`, which runs every test at its full size and on every set-up. */
export const SOAK = import.meta.env.MODE === "soak";

const leftOut = Object.assign(() => {}, { each: () => () => {} });

/** `it` for a case that the variants of a suite do alike. Outside a soak, only the chosen variant runs it. */
export const itInOneVariant = (isChosen) => (isChosen || SOAK ? it : leftOut);
