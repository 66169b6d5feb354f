import { stat } from "node:fs/promises";
import { join } from "node:path";
import { SetupError } from "../base/errors.ts";
import { hashOf } from "../base/ids.ts";
import { isArchiveKey } from "../model/archive-key.ts";
import type { StoredObject } from "../model/stored-object.ts";
import { FolderStore } from "./folder-store.ts";
import type { ObjectState, ObjectStore } from "./object-store.ts";
import { readJson } from "./read-json.ts";

const DISKS = "disks/";

/** The archive, or a folder at its top, and the device that it was on when it last held files. */
interface LastSeen {
  folder: string;
  device: number;
}

const foldersOf = (key: string) => ["", ...(/^[^/]+\//.exec(key) ?? [])];
const nameOf = (folder: string) => DISKS + hashOf([folder]);

/** An archive folder that can tell the empty mount point of an unplugged disk from a folder that was emptied. */
export class ArchiveFolder extends FolderStore {
  constructor(
    path: string,
    private readonly derived: ObjectStore,
  ) {
    super(path);
  }

  override async head(key: string): Promise<ObjectState | undefined> {
    const object = await super.head(key);
    for (const folder of foldersOf(key)) {
      if (!object) await this.#check(await readJson(this.derived, nameOf(folder)));
      else if (isArchiveKey(key)) await this.#note(folder);
    }
    return object;
  }

  override async *list(prefix: string): AsyncIterable<StoredObject> {
    const withFiles = new Set<string>();
    for await (const object of super.list(prefix)) {
      if (isArchiveKey(object.key)) for (const folder of foldersOf(object.key)) withFiles.add(folder);
      yield object;
    }
    if (prefix) return;
    for (const folder of withFiles) await this.#note(folder);
    const current = new Set([...withFiles].map(nameOf));
    for await (const { key } of this.derived.list(DISKS)) {
      if (current.has(key)) continue;
      await this.#check(await readJson(this.derived, key));
      await this.derived.deleteAll(key);
    }
  }

  async #note(folder: string): Promise<void> {
    const device = await this.#deviceOf(folder);
    const last = await readJson<LastSeen>(this.derived, nameOf(folder));
    // The disk may have gone since the file was seen.
    if (device !== last?.device && (await this.#hasFiles(folder)))
      await this.derived.put(nameOf(folder), JSON.stringify({ folder, device }));
  }

  async #check(last?: LastSeen): Promise<void> {
    const device = last && (await this.#deviceOf(last.folder));
    if (!last || device === undefined || device === last.device || (await this.#hasFiles(last.folder)))
      return;
    throw new SetupError(
      `${join(this.location, last.folder)} has no archives, and is on another disk than when it had. ` +
        `Is its disk plugged in? If the files are gone for good, delete ${join(this.derived.location, DISKS)}`,
    );
  }

  async #hasFiles(folder: string): Promise<boolean> {
    for await (const { key } of super.list(folder)) if (isArchiveKey(key)) return true;
    return false;
  }

  async #deviceOf(folder: string): Promise<number | undefined> {
    return (await stat(join(this.location, folder)).catch(() => undefined))?.dev;
  }
}
