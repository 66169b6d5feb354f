import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { saying, workplace } from "./command.js";

it.each(["verify", "status", "doctor"])(
  "%s refuses a home that is not there, and makes none",
  async (name) => {
    const { run, path } = await workplace();
    const { status, stderr } = await run(name, "--home", path("hmoe"));
    expect([status, existsSync(path("hmoe"))]).toEqual([1, false]);
    expect(stderr).toContain("There is no Carrel home");
  },
);

it("names the page when asked to withdraw the portal's link to it, and says what still holds after a lift", async () => {
  const { run, json, write } = await workplace();
  await json("index", await write("x.wacz", saying("otters")), "--collection", "c");
  const url = "https://example.org/otters";
  const add = (target) => ["restrict", "add", "--url", target, "--reason", "Asked"];
  const pasted = await run(...add(`https://archive.example/web/20240301100000~0a1b/${url}`));
  expect([pasted.status, pasted.stderr]).toEqual([2, expect.stringContaining(`Withdraw ${url}`)]);

  const [first, second] = [await json(...add(url)), await json(...add(url))];
  expect((await run("restrict", "lift", first.id)).stdout).toContain(`Still withdrawn by ${second.id}`);
});

it("lists what lies under an address that ends in a star", async () => {
  const { json, write } = await workplace();
  await json("index", await write("x.wacz", saying("otters")), "--collection", "c");
  expect(await json("search-url", "example.org/*")).toMatchObject([{ url: "https://example.org/otters" }]);
});
