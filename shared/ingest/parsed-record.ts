import { type Message, msg } from "../base/messages.ts";
import { inMiB, LIMITS } from "../formats/limits.ts";
import type { Document } from "../text/document.ts";

export interface Problem {
  /** `misplaced`: the index is at fault, and not the record. */
  reason: "damaged" | "over-limit" | "misplaced";
  cause: Message;
}

/** What one record held. Plain JSON, as it crosses threads and may be spilled. */
export interface ParsedRecord extends Partial<Document> {
  problem?: Problem;
  status?: number;
  /** The payload digest in hex. Empty where the record says that it has none that counts. */
  payload?: string;
  credentials?: boolean;
  /** Where a redirect leads. */
  location?: string;
  /** The original of a redirect that was recorded as a revisit. It has no content to show. */
  repeats?: { url: string; date?: string };
  revisit?: { url: string; date?: string; container?: string; typeStated: boolean };
}

export const OVERSIZE: ParsedRecord = {
  problem: { reason: "over-limit", cause: msg("record-too-large", { limit: inMiB(LIMITS.recordBytes) }) },
};
