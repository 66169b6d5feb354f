import { expect, it } from "vitest";
import { saying, workplace } from "./command.js";

it("says that a crawl it has indexed is held, until the command that it names has been run", async () => {
  const { write, json, run } = await workplace();
  await json("collection", "set", "c", "--hold-new");
  const { stderr } = await run("index", await write("a.wacz", saying("otters")), "--collection", "c");
  expect(stderr).toContain("c/a.wacz is held");
  expect((await run("index")).stderr).toContain("c/a.wacz is held");
  const released = await run(.../carrel (.*--release)/.exec(stderr)[1].split(" "));
  expect(released).toMatchObject({ status: 0, stdout: expect.stringContaining("is released") });
  expect((await run("index")).stderr).not.toContain("held");
});
