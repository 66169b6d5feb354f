import { Readable } from "node:stream";
import { describe, expect, it, onTestFinished } from "vitest";
import { S3Store } from "../../shared/storage/s3-store.ts";
import { saying, workplace } from "../cli/command.js";
import { testBucket } from "../support/buckets.js";
import { describeWith } from "../support/needs.js";
import { sha256, TS } from "../support/wacz.js";
import { made } from "./review.js";

const linesOf = ({ stdout }) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
const HOSTILE = "</text><script>alert(1)</script>\x1b[2J\x9b";

describe("carrel inspect", () => {
  it("prints a JSON line for each record, with the date as written in any time zone", async () => {
    const { runBuilt, write } = await workplace({ TZ: "Asia/Tokyo" });
    const result = await runBuilt("inspect", await write("a.warc", Buffer.concat([made(1), made(2)])));
    expect(linesOf(result)).toMatchObject(
      [1, 2].map((id) => ({ record_id: `urn:test:${id}`, warc_date: TS })),
    );
    expect(result).toMatchObject({ status: 0, stderr: "" });
  });

  it("ends with 1 on a stop, which a second file can lift", async () => {
    const { run, write, json } = await workplace();
    const revisit = await write("b.warc", made(2, { type: "revisit" }));
    const alone = await run("inspect", revisit, "--summary");
    expect([alone.status, JSON.parse(alone.stdout).verdict]).toEqual([1, "stop"]);
    const summary = await json("inspect", revisit, await write("a.warc", made(1)), "--summary");
    expect(summary).toMatchObject({
      records: 2,
      types: { response: 1, revisit: 1 },
      stops: 0,
      warnings: 0,
      verdict: "clean",
    });
    expect(summary.caveats[0]).toMatch(/replay is not evidence/);
  });

  it("reads a crawl by its id", async () => {
    const { run, write, json } = await workplace();
    const [crawl] = await json("index", await write("a.wacz", saying("otters")), "--collection", "c");
    expect(linesOf(await run("inspect", crawl.id))).toMatchObject([
      {
        file_name: "c/a.wacz",
        file_digest: `sha256:${crawl.sha256}`,
        target_uri: "https://example.org/otters",
      },
    ]);
  });

  it.each([
    [["gone.warc"], 1, "There is no such file (gone.warc)"],
    [["."], 1, "not an ordinary file"],
    [["--html", "report.html"], 2, "--html takes no file name"],
    [["--html", "--json"], 2, "--json cannot be used with --html"],
  ])("prints no ledger if given %j", async (args, status, cause) => {
    const { run, write } = await workplace();
    const result = await run("inspect", await write("a.warc", made(1)), ...args);
    expect(result).toEqual({ status, stdout: "", stderr: expect.stringContaining(cause) });
  });

  it("keeps archived text as text in the table and the report", async () => {
    const { run, write } = await workplace();
    const warc = { "WARC-Concurrent-To": "<urn:test:2>", "WARC-Type": HOSTILE, "WARC-Date": HOSTILE };
    const file = await write("<b>.warc", Buffer.concat([made(1, { url: `x:${HOSTILE}`, warc }), made(2)]));
    const table = (await run("inspect", file, "--table")).stdout;
    expect(table).toContain("STOP date-invalid");
    expect(table.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
    const html = (await run("inspect", file, "--html")).stdout;
    expect(html).toContain("&lt;script&gt;alert(1)");
    expect(html).toContain("concurrent to 2, on one side");
    expect(html).not.toMatch(/<script|<b>\.warc|src=|href="[^#]/);
    expect(html.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  });
});

describeWith(["s3"], "carrel inspect on S3", () => {
  it("reads an object in place", async () => {
    const { name, client, remove } = await testBucket();
    onTestFinished(remove);
    const bytes = await saying("otters");
    await new S3Store(client, name).create("a b/+c.wacz", Readable.from([bytes]));
    const { run } = await workplace();
    expect(linesOf(await run("inspect", `s3://${name}/a b/+c.wacz`))).toMatchObject([
      { type: "response", file_digest: `sha256:${sha256(bytes)}` },
    ]);
    expect((await run("inspect", `s3://${name}/gone`)).stderr).toContain("There is no such object");
  });
});
