import type { Child } from "hono/jsx";
import { useRequestContext } from "hono/jsx-renderer";
import type { SiteEnv } from "../../web/site.ts";

/** The AGPL asks for a way to the source of the very version that is served. */
export const REPLAYWEBPAGE_SOURCE = "https://github.com/webrecorder/replayweb.page/tree/v2.5.3";

export function useSite(): SiteEnv["Variables"] {
  return useRequestContext<SiteEnv>().var;
}

interface PageProps {
  /** Absent on the home page. */
  title?: string;
  /** The stylesheet that goes with base.css. */
  sheet: "search" | "records" | "capture";
  children?: Child;
}

export function Document({ title, sheet, children }: PageProps) {
  const { name } = useSite().holdings.settings;
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title ? `${title} – ${name}` : name}</title>
        <link rel="icon" href="/static/icon.svg" type="image/svg+xml" />
        <link rel="stylesheet" href="/static/base.css" />
        <link rel="stylesheet" href={`/static/${sheet}.css`} />
      </head>
      <body>{children}</body>
    </html>
  );
}

export function Brand() {
  return (
    <a class="brand" href="/">
      <img src="/static/icon.svg" alt="" width="28" height="28" />
      <span>{useSite().holdings.settings.name}</span>
    </a>
  );
}

export function Layout({ children, skipTo, ...page }: PageProps & { skipTo?: "results" }) {
  return (
    <Document {...page}>
      <header class="masthead">
        <a class="skip" href={`#${skipTo ?? "content"}`}>
          Skip to {skipTo ?? "content"}
        </a>
        <div class="bounded">
          <Brand />
          <nav aria-label="Site">
            <a href="/#collections">Collections</a>
            <a href="/search">Search</a>
          </nav>
        </div>
      </header>
      <main id="content">{children}</main>
      <footer class="colophon">
        <div class="bounded">
          <p>Archived pages are copies from the past. Times are in UTC.</p>
          <p>
            Runs on Carrel. Replay by Webrecorder’s <a href={REPLAYWEBPAGE_SOURCE}>ReplayWeb.page (source)</a>
            , under the <a href={`${useSite().replayUrl}/replay/LICENSE`}>GNU AGPL</a>.
          </p>
        </div>
      </footer>
    </Document>
  );
}
