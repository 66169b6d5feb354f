import type { Crawl } from "../catalog/crawl.ts";
import type { WarcRecord } from "../formats/warc/record.ts";

export const COPIES = "copies/";

/** One of the copies that a crawl can have. */
export interface Variant {
  /** Stands for what the copy leaves out: equal keys must mean equal copies. Letters and digits. */
  key: string;
  keep?: (record: WarcRecord) => boolean;
}

export const WHOLE: Variant = { key: "whole" };

/** Whether browsers cannot read the original, although it has captures to show. */
export function needsCopy({ status, receipt, captures }: Crawl): boolean {
  return status === "indexed" && receipt?.replay.possible === false && captures > 0;
}

/** Where a copy lies in `derived/`, where the reason lies if it cannot be made, where its job works, and when it was last wanted. */
export function copyKeys({ id, revision }: Pick<Crawl, "id" | "revision">, variant = WHOLE) {
  const stem = `${COPIES}${id}/${revision}/${variant.key}`;
  return { file: `${stem}.wacz`, refusal: `${stem}.refused`, work: `${stem}.work/`, used: `${stem}.used` };
}
