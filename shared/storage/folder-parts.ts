import { type FileHandle, open, readdir, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { hashOf, randomId } from "../base/ids.ts";
import { publishNew, removeAbandoned, temporaryBeside } from "./atomic-file.ts";
import { type Upload, UploadLostError, type UploadParts } from "./object-store.ts";

/** An upload is a temporary file beside its destination. `prepare` gives a key's path, having made its folder. */
export function folderParts(prepare: (key: string) => Promise<string>): UploadParts {
  const temporaryOf = async ({ key, id }: Upload) => temporaryBeside(await prepare(key), id);
  const change = async (upload: Upload, least: number, edit: (file: FileHandle) => Promise<void>) => {
    const file = await open(await temporaryOf(upload), "r+").catch((error) => {
      throw error.code === "ENOENT" ? new UploadLostError(upload.key) : error;
    });
    try {
      if ((await file.stat()).size < least) throw new UploadLostError(upload.key);
      await edit(file);
      await file.sync();
    } finally {
      await file.close();
    }
  };
  const abort = async (upload: Upload) => rm(await temporaryOf(upload), { force: true });
  return {
    abort,
    async abortAll(key) {
      const pattern = await temporaryOf({ key, id: hashOf([key], 12) });
      for (const name of await readdir(dirname(pattern)))
        if (name.startsWith(basename(pattern, ".tmp")))
          await rm(join(dirname(pattern), name), { force: true });
    },
    async begin(key) {
      const upload = { key, id: hashOf([key], 12) + randomId() };
      const temporary = await temporaryOf(upload);
      await removeAbandoned(dirname(temporary));
      await writeFile(temporary, "", { flag: "wx" });
      return upload;
    },
    async put(upload, { offset, bytes }) {
      await change(upload, offset, async (file) => {
        // Once published, the file is the object itself, under a second name until `abort` has run.
        if ((await file.stat()).nlink > 1) throw new UploadLostError(upload.key);
        for (let done = 0; done < bytes.length; )
          done += (await file.write(bytes, done, bytes.length - done, offset + done)).bytesWritten;
      });
      return "";
    },
    async complete(upload, _tags, size) {
      await change(upload, size, async (file) => {
        if ((await file.stat()).nlink === 1) await file.truncate(size);
      });
      const added = await publishNew(await temporaryOf(upload), await prepare(upload.key));
      await abort(upload);
      return added;
    },
  };
}
