import type { Crawl } from "./crawl.ts";

export const COPIES = "copies/";
export const ACCESS_COPY = "access";

/** Whether some of a crawl's records cannot be read by offset where they lie. */
export function needsCopy({ status, receipt }: Crawl): boolean {
  return status === "indexed" && receipt?.replay.copied !== undefined;
}

/** Where a copy lies in `derived/`, where the reason lies if it cannot be made, where its job works, and when it was last wanted. */
export function copyKeys({ id, revision }: Pick<Crawl, "id" | "revision">, name = ACCESS_COPY) {
  const stem = `${COPIES}${id}/${revision}/${name}`;
  return {
    file: `${stem}.wacz`,
    refusal: `${stem}.refusal.json`,
    work: `${stem}.work/`,
    used: `${stem}.used`,
  };
}
