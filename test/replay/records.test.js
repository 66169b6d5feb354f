import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { beforeAll, expect, it } from "vitest";
import { capturesOf } from "../../shared/lookup/find-capture.ts";
import { EVERYTHING } from "../../shared/model/scope.ts";
import { readingRoom } from "../browser/reading-room.js";
import { captured } from "../portal/sites.js";
import { describeWith } from "../support/needs.js";
import { pdf } from "../support/pdf.js";
import { SET_UPS } from "../support/set-ups.js";
import { itInOneVariant } from "../support/soak.js";
import { page, TS, wacz, warc } from "../support/wacz.js";

const said = (url, words, more) => ({ ...captured(url, TS, "Page", words), ...more });
const chunked = (bytes) =>
  Buffer.concat([Buffer.from(`${bytes.length.toString(16)}\r\n`), bytes, Buffer.from("\r\n0\r\n\r\n")]);
const coded = (word, headers, encode) =>
  said(`http://coded.example/${word}`, "", { headers, body: encode(Buffer.from(page("Page", word))) });
const NOT_MODIFIED = { "WARC-Profile": "http://netpreserve.org/warc/1.0/revisit/server-not-modified" };

function arc(pages) {
  const entry = (url, mime, block) =>
    gzipSync(`${url} 192.0.2.1 19970616061332 ${mime} ${block.length}\n${block}\n`);
  const response = (words) => `HTTP/1.0 200 OK\nContent-Type: text/html\n\n${page("Page", words)}`;
  return Buffer.concat([
    entry(
      "filedesc://old.arc",
      "text/plain",
      "1 0 Tests\nURL IP-address Archive-date Content-type Archive-length\n",
    ),
    ...pages.map(([url, words]) => entry(url, "text/html", response(words))),
  ]);
}

const ODD = [
  said("http://noslash.example", "noslash"),
  said("http://Upper.Example/a", "upperhost"),
  said("https://port.example:443/w", "warcport"),
  said("http://port.example/a|b^?c={d}", "pipeword"),
  said("http://dash.example/wiki/Ada_(1815–1852)", "dashword"),
  said("http://dash.example/my file.html", "spaceword"),
  said("http://odd.example/kept", "threeofour", { status: 304 }),
  said("http://odd.example/feeds", "linefeeds", { eol: "\n" }),
  said("http://odd.example/cookie", "cookieword", { headers: { "Set-Cookie": "session=1" } }),
  said("http://odd.example/header", "oddheader", { headers: { "X-Näme": "ü", "X-Value": "日本" } }),
  said("http://odd.example/whole", "wholerange", {
    status: 206,
    headers: {
      "Content-Range": `bytes 0-${page("Page", "wholerange").length - 1}/${page("Page", "wholerange").length}`,
    },
  }),
  coded("gzipword", { "Content-Encoding": "GZIP" }, gzipSync),
  coded("brotliword", { "Content-Encoding": "br" }, brotliCompressSync),
  coded("deflateword", { "Content-Encoding": "deflate" }, deflateSync),
  coded("bothword", { "Content-Encoding": "gzip", "Transfer-Encoding": "chunked" }, (bytes) =>
    chunked(gzipSync(bytes)),
  ),
  coded("decodedword", { "Content-Encoding": "br", "Transfer-Encoding": "chunked" }, (bytes) => bytes),
];
const ODD_WORDS = [
  ...["noslash", "upperhost", "warcport", "pipeword", "dashword", "spaceword", "threeofour", "linefeeds"],
  ...[
    "cookieword",
    "oddheader",
    "wholerange",
    "gzipword",
    "brotliword",
    "deflateword",
    "bothword",
    "decodedword",
  ],
];

const late = `<!doctype html><html><head><!--${"x".repeat(2000)}--><meta charset="utf-8"></head><body>préféré tard`;
const TEXTS = [
  ["late", "text/html", Buffer.from(late), "préféré tard"],
  ["unlabelled", "text/html", Buffer.from(page("Page", "préféré ici")), "préféré ici"],
  ["latin", "text/html", Buffer.from(page("Page", "un élève à côté"), "latin1"), "un élève à côté"],
  ["typo", "text/html; charset=iso-8559-1", Buffer.from(page("Page", "déjà vu"), "latin1"), "déjà vu"],
  [
    "jis",
    "text/html; charset=Shift_JIS",
    Buffer.from(page("Page", "\x90}\x8f\x91\x8a\xd9"), "latin1"),
    "図書館",
  ],
  ["wide", "text/html", Buffer.from(`\ufeff${page("Page", "größer")}`, "utf16le"), "größer"],
  ["plain", "text/plain", Buffer.from("naïve café"), "naïve café"],
];

for (const { name, needs, open } of SET_UPS) {
  describeWith(["chromium", ...needs], `odd records on ${name}`, () => {
    const itOnce = itInOneVariant(needs.length === 0);
    const room = readingRoom({ open });
    const { shows } = room;
    const opens = async (word) => {
      await room.openHit(word);
      await shows(word);
    };
    beforeAll(async () => {
      await room.home.add("odd/odd.warc.gz", warc(ODD).bytes);
      await room.home.add("odd/old.arc.gz", arc([["http://port.example:80/", "porteighty"]]));
      await room.home.add(
        "odd/plain.warc",
        warc([said("http://plain.example/", "unzipped")], { gzip: false }).bytes,
      );
    });

    it("replays every spelling of a URL, every coding and odd headers, from the files as they lie", async () => {
      for (const word of [...ODD_WORDS, "porteighty", "unzipped"]) await opens(word);
      for await (const { key } of room.home.carrel.derived.list("copies/")) expect.fail(`${key} was made`);
    });

    it("replays what cannot be read by offset", async () => {
      await room.home.add(
        "odd/deflated.wacz",
        wacz({ pages: [said("http://a.example/", "squeezed")] }, { deflate: /warc/ }),
      );
      const whole = warc([said("http://b.example/", "first"), said("http://c.example/", "lumped")], {
        gzip: false,
      });
      await room.home.add("odd/whole.warc.gz", gzipSync(whole.bytes));
      for (const word of ["squeezed", "lumped"]) await opens(word);
    });

    itOnce("shows text in the character set that ingest found", async () => {
      const specs = TEXTS.map(([path, mime, body]) => ({ url: `http://text.example/${path}`, mime, body }));
      await room.home.add("odd/texts.warc.gz", warc(specs).bytes);
      for (const [, , , words] of TEXTS) {
        await room.openHit(`"${words}"`);
        await shows(words);
      }
    });

    itOnce("replays a listed page that answered a POST", async () => {
      const url = "http://form.example/view";
      const posted = said(url, "postedword", { cdx: { method: "POST", requestBody: "id=7" } });
      await room.home.add("odd/post.wacz", wacz({ pages: [posted] }));
      await opens("postedword");
      await room.tab.getByRole("link", { name: "Text only" }).click();
      await room.tab.getByText("postedword").waitFor();
      expect(await capturesOf({ ...room.home.carrel, scope: EVERYTHING }, url, {})).toHaveLength(1);
    });

    itOnce("replays revisits and responses that only say that nothing has changed", async () => {
      const url = "http://same.example/";
      const year = (n) => ({ url, ts: `${n}-03-04T05:06:07Z` });
      const specs = [
        said(url, "notmodword", year(2021)),
        { ...year(2022), type: "revisit", block: Buffer.of(), warc: NOT_MODIFIED },
        { ...year(2023), type: "revisit", warc: { ...NOT_MODIFIED, "WARC-Payload-Digest": undefined } },
        { ...year(2024), status: 304 },
      ];
      await room.home.add("odd/same.warc.gz", warc(specs).bytes);
      for (const n of [2022, 2023, 2024]) {
        await room.visit(`/web/${n}0304050607/${url}`);
        await shows("notmodword");
        await room.bannerSays(`4 March ${n}`);
      }
    });

    itOnce("leads no frame to the live web, by a Refresh header, a meta tag or XHTML", async () => {
      const target = "http://frames.example/target";
      const xhtml = `<html xmlns="http://www.w3.org/1999/xhtml"><body><a href="${target}">onward</a></body></html>`;
      const specs = [
        said(target, "targetword"),
        said("http://frames.example/header", "", { headers: { Refresh: `0; url=${target}` } }),
        said("http://frames.example/relative", "", { headers: { Refresh: "0;URL='/target'" } }),
        said("http://frames.example/meta", `<meta http-equiv="refresh" content="0; url=${target}">`),
        { url: "http://frames.example/xhtml", mime: "application/xhtml+xml", body: xhtml },
      ];
      await room.home.add("odd/frames.warc.gz", warc(specs).bytes);
      const hosts = new Set();
      room.tab.context().on("request", (request) => hosts.add(new URL(request.url()).hostname));
      for (const path of ["header", "relative", "meta", "xhtml"]) {
        await room.visit(`/web/20240301100000/http://frames.example/${path}`);
        if (path === "xhtml") await room.follow("onward");
        await shows("targetword");
        await room.bannerSays(target);
      }
      expect([...hosts].sort()).toEqual(["127.0.0.1", "localhost"]);
    });

    itOnce("shows a PDF in the browser's own viewer", async () => {
      const body = pdf({ text: "ferrytimes" });
      const headers = { "Content-Disposition": "attachment" };
      await room.home.add(
        "odd/pdf.warc.gz",
        warc([{ url: "http://a.example/t.pdf", mime: "application/pdf", body, headers }]).bytes,
      );
      await room.openHit("ferrytimes");
      await expect
        .poll(() =>
          room.tab
            .frames()
            .map((frame) => frame.url())
            .join(),
        )
        .toContain("chrome-extension://");
    });
  });
}
