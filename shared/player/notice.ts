// SPDX-License-Identifier: AGPL-3.0-or-later
import type { Lacking } from "../replay/protocol.ts";

const STYLE =
  "body { max-width: 40rem; margin: 2rem auto; padding: 0 1rem; color: #1f2725; font: 1rem / 1.55 system-ui, sans-serif; overflow-wrap: anywhere }" +
  "h1 { font: 1.6rem Georgia, serif } a { color: #0d5a5c }";

const escaped = (text: string) => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** What a frame shows in place of a page. With `lost`, the viewer has the portal look for it. */
export function notice(status: number, { lack, ways = [] }: Lacking, lost = false): Response {
  const links = ways.map(
    ([text, url]) => `<li><a href="${escaped(url)}" target="_top">${escaped(text)}</a></li>`,
  );
  const html =
    `<!doctype html><html lang="en"${lost ? ' data-state="lost"' : ""}><meta charset="utf-8">` +
    `<title>This page cannot be shown</title><style>${STYLE}</style>` +
    `<main><h1>This page cannot be shown</h1><p>${escaped(lack)}</p>${links.length > 0 ? `<ul>${links.join("")}</ul>` : ""}</main></html>`;
  const headers = {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
  };
  return new Response(html, { status, headers });
}
