import type { Crawl } from "../model/crawl.ts";
import { EVERYTHING } from "../model/scope.ts";
import { restricted } from "../model/withdrawn.ts";
import { marksOn, type Subject } from "./labels.ts";
import { useSite } from "./layout.tsx";
import { Notice } from "./parts.tsx";

export function Tags({ of }: { of: string[] }) {
  return (
    <>
      {of.map((text) => (
        <>
          {" "}
          <span class="tag">{text}</span>
        </>
      ))}
    </>
  );
}

/** Tells staff what keeps a crawl or capture from the public. */
export function StaffMarks({ of }: { of: Subject }) {
  const site = useSite();
  return site.audience === "staff" ? <Tags of={marksOn(site, of)} /> : null;
}

/** Tells staff that the public gets only part of a crawl. */
export async function InPartMark({ crawl }: { crawl: Crawl }) {
  const { audience, curation, holdings } = useSite();
  if (audience !== "staff") return null;
  const { withdrawn, withdrawnCrawls } = restricted(curation, EVERYTHING);
  const shown = await holdings.index.crawl({ ...EVERYTHING, withdrawn, withdrawnCrawls }, crawl.id);
  return shown?.withheld === "in part" ? <span class="tag">Restricted in part</span> : null;
}

export function IncompleteNotice() {
  return (
    <Notice title="The index is being rebuilt, so results are incomplete.">
      What is not found now may well be in the archive. Try again later.
    </Notice>
  );
}
