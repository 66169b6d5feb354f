import { parseWebUrl } from "../../formats/url-key.ts";
import { searchPath } from "../search-state.ts";
import { Url } from "./parts.tsx";
import { Problem } from "./problem.tsx";

export function NotCaptured({ url }: { url: string }) {
  const host = parseWebUrl(url)?.hostname;
  return (
    <Problem title="Not in this archive">
      There is no capture of <Url url={url} />.{" "}
      {host && <a href={searchPath({ q: `domain:${host}` })}>Look for other pages from {host}</a>}
    </Problem>
  );
}
