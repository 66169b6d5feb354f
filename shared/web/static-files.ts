import { readFile } from "node:fs/promises";
import type { Handler } from "hono";
import { getMimeType } from "hono/utils/mime";
import { builtFile } from "../assets.ts";
import { hashOf } from "../ids.ts";

/** Serves one built file, from memory after the first request. */
export function staticFile(name: string): Handler {
  let file: { text: string; tag: string } | undefined;
  return async (c) => {
    if (!file) {
      const text = await readFile(builtFile(name), "utf8");
      file = { text, tag: `"${hashOf([text], 16)}"` };
    }
    c.header("Cache-Control", "public, max-age=600");
    c.header("ETag", file.tag);
    if (c.req.header("If-None-Match")?.includes(file.tag)) return c.body(null, 304);
    return c.body(file.text, 200, { "Content-Type": getMimeType(name) ?? "text/plain; charset=utf-8" });
  };
}
