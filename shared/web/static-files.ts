import { readdirSync, readFileSync } from "node:fs";
import type { Handler } from "hono";
import { getMimeType } from "hono/utils/mime";
import { builtFile } from "../base/assets.ts";
import { hashOf } from "../base/ids.ts";

/** The route below which `staticPath` puts scripts and stylesheets. */
export const VERSIONED = "/static/v/:version";

const files = new Map<string, { text: string; tag: string }>();
let version: string | undefined;

/** Read once, so that an upgrade under a running server changes nothing at an address that was given out. */
function built(name: string) {
  let file = files.get(name);
  if (!file) {
    const text = readFileSync(builtFile(name), "utf8");
    file = { text, tag: `"${hashOf([text], 16)}"` };
    files.set(name, file);
  }
  return file;
}

function staticVersion(): string {
  // A build that is under way has temporary files there.
  const names = () => readdirSync(builtFile("static")).filter((name) => /\.(js|css)$/.test(name));
  const tagOf = (name: string) => built(`static/${name}`).tag;
  version ??= hashOf(names().sort().map(tagOf), 12);
  return version;
}

/** A script's or stylesheet's address. It changes when any such file does, so that no page mixes releases. */
export const staticPath = (name: string) => `${VERSIONED.replace(":version", staticVersion())}/${name}`;

export function staticFile(name: string): Handler {
  return (c) => {
    const { text, tag } = built(name);
    c.header("Cache-Control", cacheControl(c.req.param("version")));
    c.header("ETag", tag);
    if (c.req.header("If-None-Match")?.includes(tag)) return c.body(null, 304);
    return c.body(text, 200, { "Content-Type": getMimeType(name) ?? "text/plain; charset=utf-8" });
  };
}

function cacheControl(asked?: string): string {
  if (!asked) return "public, max-age=600";
  // During a deployment, a page from the new function may ask the old function for a file.
  return asked === staticVersion() ? "public, max-age=31536000, immutable" : "no-store";
}
