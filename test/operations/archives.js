import { page, wacz } from "../support/wacz.js";

export const urlOf = (word) => `https://example.org/${word}`;

/** A WACZ of one page, which says "common" and `word`. */
export const about = (word) => wacz({ pages: [{ url: urlOf(word), html: page("T", `common ${word}`) }] });
