import type { Child } from "hono/jsx";
import { useRequestContext } from "hono/jsx-renderer";
import { PLAYER } from "../model/replay-protocol.ts";
import type { Site, SiteEnv } from "./site.ts";
import { staticPath } from "./static-files.ts";

export function useSite(): Site {
  return useRequestContext<SiteEnv>().var;
}

export const SHEETS = ["base", "search", "records", "capture", "time", "workroom"] as const;
type Sheet = (typeof SHEETS)[number];

interface PageProps {
  /** Absent on the home page. */
  title?: string;
  /** The stylesheets that go with base.css. */
  sheet: Sheet | Sheet[];
  children?: Child;
}

export function useTitle(title?: string): string {
  const { name } = useSite().holdings.settings;
  return title ? `${title} – ${name}` : name;
}

export function Document({ title, sheet, children }: PageProps) {
  const { name, colour, logo } = useSite().holdings.settings;
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{useTitle(title)}</title>
        <link rel="icon" href={logo ? "/static/logo" : "/static/icon.svg"} />
        <link rel="search" type="application/opensearchdescription+xml" href="/opensearch.xml" title={name} />
        {["base", sheet].flat().map((name) => (
          <link rel="stylesheet" href={staticPath(`${name}.css`)} />
        ))}
        {colour && <link rel="stylesheet" href={`/static/theme.css?${colour.slice(1)}`} />}
      </head>
      <body>{children}</body>
    </html>
  );
}

/** `portal` is the portal's origin, on a page of another host. */
export function Brand({ portal = "" }) {
  const { name, logo } = useSite().holdings.settings;
  return (
    <a class="brand" href={`${portal}/`}>
      {logo ? (
        <img class="logo" src="/static/logo" alt="" />
      ) : (
        <img src="/static/icon.svg" alt="" width="28" height="28" />
      )}
      <span>{name}</span>
    </a>
  );
}

function Account() {
  const { signIn, visitor } = useSite();
  if (!signIn) return null;
  if (!visitor)
    return signIn.provider ? (
      <a href="/workroom/sign-in" rel="nofollow">
        Sign in
      </a>
    ) : null;
  return (
    <>
      {visitor.staff && signIn.workroom && <a href="/workroom">Workroom</a>}
      <a href="/workroom/sign-out" title={`Signed in as ${visitor.name}`}>
        Sign out
      </a>
    </>
  );
}

export function Layout({ children, skipTo, ...page }: PageProps & { skipTo?: "results" }) {
  const { footerLinks } = useSite().holdings.settings;
  const player = useSite().replayUrl + PLAYER;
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
            <Account />
          </nav>
        </div>
      </header>
      <main id="content">{children}</main>
      <footer class="colophon">
        <div class="bounded">
          {footerLinks.length > 0 && (
            <nav aria-label="About this archive">
              {footerLinks.map(({ text, url }) => (
                <a href={url}>{text}</a>
              ))}
            </nav>
          )}
          <p>Archived pages are copies from the past. Times are in UTC.</p>
          <p>
            Runs on Carrel. Replay uses Webrecorder’s wabac.js, under the{" "}
            <a href={`${player}LICENSE`}>GNU AGPL</a> (<a href={`${player}source.txt`}>source</a>).
          </p>
        </div>
      </footer>
    </Document>
  );
}
