import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import { html } from "hono/html";

const PLAYER = dirname(createRequire(import.meta.url).resolve("replaywebpage/index.html"));

/** Stock ReplayWeb.page, which opens `/?source=&url=&ts=`. `files` are WACZs by name, served at `/files/`. */
function stockPlayer(files) {
  const script = (name) => {
    const text = readFileSync(join(PLAYER, name));
    return (c) => c.body(text, 200, { "Content-Type": "text/javascript", "Cache-Control": "max-age=600" });
  };
  const page = (body) =>
    html`<!doctype html><script src="/replay/ui.js"></script><body style="margin: 0">${body}`;
  return new Hono()
    .get("/replay/ui.js", script("ui.js"))
    .get("/replay/sw.js", script("sw.js"))
    .get("/replay/", (c) => c.html(page(html`<replay-app-main></replay-app-main>`)))
    .get("/", (c) => {
      const { source, url, ts } = c.req.query();
      // No taller than the room below Carrel's banner, so that it loads no more of a lazy page.
      const style = "display: flex; height: 600px";
      return c.html(
        page(
          html`<replay-web-page style="${style}" embed="replayonly" replaybase="/replay/" source="${source}" url="${url}" ts="${ts}"></replay-web-page>`,
        ),
      );
    })
    .get("/files/:name", (c) => {
      const file = files.get(c.req.param("name"));
      const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(c.req.header("Range") ?? "") ?? [];
      if (!first) return c.body(file, 200, { "Accept-Ranges": "bytes", "Content-Length": `${file.length}` });
      const part = file.subarray(Number(first), last ? Number(last) + 1 : undefined);
      return c.body(part, 206, {
        "Content-Range": `bytes ${first}-${Number(first) + part.length - 1}/${file.length}`,
      });
    });
}

export async function serveStock(files = new Map()) {
  const server = serve({
    fetch: stockPlayer(files).fetch,
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
  });
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  };
}
