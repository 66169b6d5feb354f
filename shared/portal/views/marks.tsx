import { restrictionsOn } from "../../access/restrictions.ts";
import { EVERYTHING } from "../../access/scope.ts";
import { restricted } from "../../access/withdrawn.ts";
import type { Crawl } from "../../catalog/crawl.ts";
import { useSite } from "./layout.tsx";
import { AccessTag, Notice } from "./parts.tsx";

type Subject = Parameters<typeof restrictionsOn>[1] & { collection: string };

/** Tells staff what keeps a crawl or capture from the public. */
export function StaffMarks({ of }: { of: Subject }) {
  const { audience, curation } = useSite();
  if (audience !== "staff") return null;
  const holders = curation.holds.get("url" in of ? of.crawl : of.id) ?? [];
  return (
    <>
      {" "}
      <AccessTag id={of.collection} />{" "}
      {holders.some((id) => curation.collections.get(id)?.access !== "public") && (
        <span class="tag">Held</span>
      )}{" "}
      {restrictionsOn(curation, of).length > 0 && <span class="tag">Restricted</span>}
    </>
  );
}

/** Tells staff that the public gets only part of a crawl. */
export async function InPartMark({ crawl }: { crawl: Crawl }) {
  const { audience, curation, holdings } = useSite();
  if (audience !== "staff") return null;
  const { withdrawn } = restricted(curation, EVERYTHING);
  const shown = await holdings.index.crawl({ ...EVERYTHING, withdrawn }, crawl.id);
  return shown?.withheld?.copy ? <span class="tag">Restricted in part</span> : null;
}

export function IncompleteNotice() {
  return (
    <Notice title="The index is being rebuilt, so results are incomplete.">
      What is not found now may well be in the archive. Try again later.
    </Notice>
  );
}
