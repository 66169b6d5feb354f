import { parseWebUrl } from "../../formats/url-key.ts";
import type { Capture } from "../../model/documents.ts";
import { CaptureLink, Url } from "../../web/parts.tsx";
import { Problem } from "../../web/problem.tsx";
import { searchPath } from "../../web/search-state.ts";

/** `home` is a capture of the site's front page. */
export function NotCaptured({ url, home }: { url: string; home?: Capture }) {
  const host = parseWebUrl(url)?.hostname;
  return (
    <Problem title="Not in this archive">
      There is no capture of <Url url={url} />. An archive holds only what its crawlers reached.{" "}
      {host && (
        <>
          You can <a href={searchPath({ q: `domain:${host}` })}>look for other pages from {host}</a>
          {home && (
            <>
              , or <CaptureLink to={home}>open its front page</CaptureLink>
            </>
          )}
          .
        </>
      )}
    </Problem>
  );
}
