import { join } from "node:path";
import { expect } from "vitest";
import { accessibilityFaults } from "../support/browser.js";

/** What a curator does in the workroom of a `servedWithSignIn`. */
export function curatorIn(room) {
  const curator = {
    fill: (label, text) => room.tab.getByLabel(label, { exact: true }).fill(text),
    button: (name) => room.tab.getByRole("button", { name, exact: true }),
    async press(name, said) {
      await curator.button(name).click();
      await room.tab.locator("#said, .refusal").filter({ hasText: said }).waitFor();
    },
    choose: (label, name, buffer) =>
      room.tab.getByLabel(label).setInputFiles({ name, mimeType: "application/octet-stream", buffer }),
    async upload(name, bytes, said) {
      await curator.choose("WACZ, WARC or ARC files", name, bytes);
      await curator.press("Upload", said);
    },
    async look(name) {
      expect(await accessibilityFaults(room.tab)).toEqual([]);
      const folder = process.env.CARREL_TEST_SCREENSHOTS;
      if (folder) await room.tab.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
      await room.tab.setViewportSize({ width: 360, height: 800 });
      expect(await room.tab.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
      await room.tab.setViewportSize({ width: 1280, height: 800 });
    },
  };
  return curator;
}
