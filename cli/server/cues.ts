import { once } from "node:events";
import { stat } from "node:fs/promises";
import { relative, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type FSWatcher, watch } from "chokidar";
import type { OpenCarrel } from "../../shared/app/open.ts";
import { isRecent } from "../../shared/base/clock.ts";
import { messageOf } from "../../shared/base/errors.ts";
import { isArchiveKey } from "../../shared/model/archive-key.ts";
import { log } from "../output.ts";
import { auditDaily } from "./audits.ts";
import { syncRegularly } from "./syncs.ts";

const SWEEP_EVERY_MS = 60_000;
const LONGEST_WITHOUT_SWEEP_MS = 3_600_000;
/** How long a file's size must stand still before it is worth a look. */
const SETTLE_MS = 500;

/** Until the signal aborts, does what events and schedules do in a stack. */
export async function sendCues(carrel: OpenCarrel, signal: AbortSignal): Promise<void> {
  await Promise.all([cueChanges(carrel, signal), auditDaily(carrel, signal), syncRegularly(carrel, signal)]);
}

/** Queues a job for each change in the drop folder, and sweeps for those it missed. */
async function cueChanges(carrel: OpenCarrel, signal: AbortSignal): Promise<void> {
  const { archive, queue } = carrel;
  let watched: { folder?: string; watcher?: FSWatcher } = {};
  let swept = 0;
  while (!signal.aborted) {
    try {
      // A watch does not outlive its folder, as when a disk is unplugged and comes back.
      const folder = archive.onDisk ? await identityOf(archive.location) : undefined;
      if (folder !== watched.folder) {
        await watched.watcher?.close();
        watched = { folder, watcher: folder ? watchFolder(carrel) : undefined };
        // The sweep comes after the watch has begun, so that no file falls between the two. Faults are logged there.
        if (watched.watcher) await once(watched.watcher, "ready", { signal }).catch(() => {});
      }
      // A sweep during a backlog would only queue the same files again.
      if (!isRecent(swept, LONGEST_WITHOUT_SWEEP_MS) || (await queue.backlog()) === 0) {
        await queue.send([{ kind: "sweep" }]);
        swept = Date.now();
      }
    } catch (error) {
      log(`Cannot start a sweep: ${messageOf(error)}`);
    }
    await sleep(SWEEP_EVERY_MS, undefined, { signal }).catch(() => {});
  }
  await watched.watcher?.close();
}

function identityOf(path: string): Promise<string | undefined> {
  return stat(path).then(
    ({ dev, ino, birthtimeMs }) => `${dev}:${ino}:${birthtimeMs}`,
    () => undefined,
  );
}

function watchFolder({ archive, queue }: OpenCarrel): FSWatcher {
  const keyOf = (path: string) => relative(archive.location, path).replaceAll(sep, "/");
  const cue = (path: string) => {
    const key = keyOf(path);
    if (!isArchiveKey(key)) return;
    queue.send([{ kind: "ingest", key }]).catch((error) => log(`Cannot queue ${key}: ${messageOf(error)}`));
  };
  return watch(archive.location, {
    ignoreInitial: true,
    ignorePermissionErrors: true,
    ignored: (path, stats) => Boolean(stats?.isFile()) && !isArchiveKey(keyOf(path)),
    awaitWriteFinish: { stabilityThreshold: SETTLE_MS, pollInterval: 100 },
  })
    .on("add", cue)
    .on("change", cue)
    .on("unlink", cue)
    .on("error", (error) => log(`Some changes may be noticed only by the next sweep: ${messageOf(error)}`));
}
