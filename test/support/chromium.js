import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The browser that a variable names, or else the first of these on the PATH. */
export function findBrowser(named, ...programs) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = programs.flatMap((program) => folders.map((folder) => join(folder, program)));
  return [named, ...onPath].find((path) => path && existsSync(path));
}

export const CHROMIUM = findBrowser(process.env.CARREL_TEST_CHROMIUM, "chromium");

/** Features that call home or change addresses. */
const QUIET = [
  "AimEnabled",
  "HttpsUpgrades",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "Translate",
];

/** Parts of the window that each new profile would load as pages of their own, and a process kept in reserve. */
const UNUSED = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"];

/** With `partitioned: false`, the browser refuses a service worker to a frame from another site. */
export async function launchBrowser({ partitioned = true } = {}) {
  // Loaded only now, as it takes a second and most files only ask whether there is a browser.
  const { chromium } = await import("playwright-core");
  return chromium.launch({
    executablePath: CHROMIUM,
    // It ends with this process anyway, which Playwright would keep alive past the signal.
    handleSIGTERM: false,
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
      "--disable-gpu",
      // Playwright now and then loses a frame that is made while its parent is moving to a process of its own.
      "--disable-site-isolation-trials",
      // This replaces Playwright's own list, which turns off the partitioned storage that real browsers have.
      `--disable-features=${[...QUIET, ...UNUSED, ...(partitioned ? [] : ["ThirdPartyStoragePartitioning"])]}`,
      // An archived page that names a live host must not reach it from a test.
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE staff.localhost, EXCLUDE 127.0.0.1",
    ],
  });
}
