import { expect, it } from "vitest";
import { takeUrl } from "../../cli/indexing/remote.ts";
import { readingRoom } from "../browser/reading-room.js";
import { saying } from "../cli/command.js";
import { archivedPage } from "../support/browser.js";
import { describeWith } from "../support/needs.js";
import { sendFile, standIn } from "./stand-ins.js";

describeWith(["chromium"], "replay of a linked crawl", () => {
  const room = readingRoom();

  it("comes from the replay host, so the browser asks nothing of the file's host", async () => {
    const word = "voles";
    const file = { bytes: await saying(word) };
    const server = await standIn((exchange) => sendFile(exchange, file));
    const { carrel, jobs, settle } = room.home;
    const key = await takeUrl(carrel, new URL(`${server.host}/${word}.wacz`), { collection: "far" });
    jobs.push({ kind: "ingest", key });
    await settle();
    const { id } = await carrel.catalog.crawlAt(key);
    await room.visit(`/web/2024~${id}/https://example.org/${word}`);
    await expect
      .poll(() => archivedPage(room.tab).locator("body").innerText())
      .toContain(`All about ${word}`);
    expect(server.requests.some(({ headers }) => /Chrome/.test(headers["user-agent"]))).toBe(false);
    await room.visit(`/crawl/${id}`);
    expect(await room.tab.locator("main").innerText()).toContain("Not preserved here");
  });
});
