import type { SiteOptions } from "../web/site.ts";

/** For Carrel's own pages. Their scripts may also reach the origins in `connect`. */
export function pageHeaders({ replayUrl, signIn }: SiteOptions, connect: string[] = []) {
  const frames = signIn ? ["'self'", replayUrl, signIn.staffReplayUrl] : [replayUrl];
  return {
    "Content-Security-Policy": [
      "default-src 'none'",
      ...["script", "style", "img"].map((kind) => `${kind}-src 'self'`),
      ["connect-src 'self'", ...connect].join(" "),
      `frame-src ${frames.join(" ")}`,
      "base-uri 'none'",
      "form-action 'self'",
      "frame-ancestors 'none'",
    ].join("; "),
    "Cross-Origin-Opener-Policy": "same-origin",
  };
}
