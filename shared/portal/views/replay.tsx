import { capturePath, viewerPath } from "../../model/addresses.ts";
import { Banner, titleOf } from "../../replay/banner.tsx";
import type { CaptureView } from "../../replay/capture-view.ts";
import { Document, useSite } from "../../web/layout.tsx";
import { Notice } from "../../web/parts.tsx";
import { staticPath } from "../../web/static-files.ts";

export function Replay(shown: CaptureView) {
  const { capture, asked } = shown;
  return (
    <Document title={titleOf(shown)} sheet="capture">
      <Banner {...shown} />
      <script src={staticPath("banner.js")} />
      <main class="stage">
        <noscript>
          <Notice title="Replay needs JavaScript.">
            You can still <a href={capturePath(capture, "text")}>read this page’s text</a>.
          </Notice>
        </noscript>
        <iframe
          title="Archived page"
          name="viewer"
          src={useSite().replayUrl + viewerPath(capture, asked)}
          allow="autoplay; fullscreen"
        />
      </main>
    </Document>
  );
}
