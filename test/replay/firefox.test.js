import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:net";
import { launch } from "puppeteer-core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { builtFile } from "../../shared/base/assets.ts";
import { appsOf, captured } from "../portal/sites.js";
import { serveSites } from "../support/browser.js";
import { describeWith, FIREFOX } from "../support/needs.js";
import { pdf } from "../support/pdf.js";
import { SET_UPS } from "../support/set-ups.js";
import { TS, wacz } from "../support/wacz.js";

/** Playwright drives only its own build of Firefox. All but loopback goes to a proxy that hangs up. */
async function launchFirefox() {
  const proxy = createServer((socket) => socket.destroy()).unref();
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const { port } = proxy.address();
  const settings = {
    type: 1,
    http: "127.0.0.1",
    ssl: "127.0.0.1",
    http_port: port,
    ssl_port: port,
    failover_direct: false,
    allow_bypass: false,
  };
  const extraPrefsFirefox = Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [`network.proxy.${name}`, value]),
  );
  return launch({ browser: "firefox", executablePath: FIREFOX, extraPrefsFirefox });
}

for (const { name, needs, open } of SET_UPS) {
  describeWith(["firefox", ...needs], `Firefox on ${name}`, () => {
    let home, sites, browser, tab;
    beforeAll(async () => {
      home = await open();
      sites = await serveSites((urls) => appsOf(home.carrel, "loopback", urls));
      browser = await launchFirefox();
      tab = await browser.newPage();
    });
    afterAll(() => browser.close().then(sites.close).then(home.close));

    /** Runs a function on the archived page's document. */
    const inPage = async (work, ...values) =>
      tab
        .frames()
        .findLast((frame) => frame.url().includes("/view?"))
        ?.evaluate(`(${work})(frames[0].document, ...${JSON.stringify(values)})`);
    const follow = (name) =>
      inPage((page, name) => [...page.links].find((link) => link.textContent === name).click(), name);
    const polled = (read) => expect.poll(() => read().catch(String));
    async function names(date, address) {
      await polled(() => tab.evaluate(() => document.querySelector(".banner").textContent)).toContain(date);
      await polled(() => tab.evaluate(() => location.href)).toMatch(address);
    }
    async function shows(words, date, address) {
      await polled(() => inPage((page) => page.body.textContent)).toContain(words);
      await names(date, address);
    }

    it("searches, replays, follows a link, reloads and goes back", async () => {
      await home.add("sample/sample.wacz", readFile(builtFile("sample.wacz")));
      const first = ["A web page can change overnight", "14 March 2023", /fieldguide\.example\/$/];
      const second = ["Disks fail quietly", "21 October 2024", /\/fixity$/];
      await tab.goto(sites.portalUrl);
      await tab.type("input[name=q]", "vanish\n");
      await tab.locator("#results h3 a").click();
      await shows(...first);
      const look = ({ images: [image], defaultView }) => [
        image.naturalWidth,
        defaultView.getComputedStyle(image).borderRadius,
      ];
      await polled(() => inPage(look)).toEqual([640, "12px"]);
      await follow("Fixity");
      await shows(...second);
      await tab.reload();
      await shows(...second);
      await tab.evaluate(() => history.back());
      await shows(...first);
    });

    it("names a PDF that a link led to", async () => {
      const report = {
        url: "https://port.example/t.pdf",
        ts: "2024-03-02T10:00:00Z",
        mime: "application/pdf",
        body: pdf({ text: "Tides" }),
      };
      await home.add(
        "port/port.wacz",
        wacz({
          pages: [captured("https://port.example/", TS, "Port", 'quay <a href="t.pdf">Tides</a>'), report],
        }),
      );
      await tab.goto(`${sites.portalUrl}/web/20240301100000/https://port.example/`);
      await shows("quay", "1 March 2024", /example\/$/);
      await follow("Tides");
      await names("2 March 2024", /\/t\.pdf$/);
    });
  });
}
