import { capturePath, viewerPath } from "../../web/addresses.ts";
import { staticPath } from "../../web/static-files.ts";
import type { Reading } from "../reading.ts";
import { Banner, titleOf } from "./banner.tsx";
import { Document, useSite } from "./layout.tsx";
import { Notice } from "./parts.tsx";

export function Replay(shown: Reading) {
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
