import type { IHasher } from "hash-wasm";
import { CodedError } from "../base/errors.ts";
import { type Message, msg } from "../base/messages.ts";
import { ALGORITHMS, type Algorithm } from "../formats/warc/digest.ts";
import { portableHash } from "../hashing/hasher.ts";
import { download, type Getter } from "../remote/download.ts";
import type { ImportItem } from "./import-item.ts";

export interface Expected {
  name: string;
  size: number;
  checksums: Partial<Record<Algorithm, string>>;
}

/** A download has the wrong size or checksum, so none of it may be kept. */
export class MismatchError extends CodedError {}

/** How far a file has been hashed. Plain JSON, which `save` brings up to date. */
export interface CheckState {
  hashed?: number;
  hashers?: Partial<Record<Algorithm, string>>;
}

/** Writes a file as it is. */
export function verbatim(expected: Expected, get: Getter): ImportItem["write"] {
  return async function* ({ state, sink }) {
    const bytes = await checkedBytes(expected, get, state);
    for await (const chunk of bytes.from()) {
      await sink(chunk);
      yield bytes.save;
    }
  };
}

/** A download that ends in an error unless its size and checksums are as expected. */
export async function checkedBytes({ name, size, checksums }: Expected, get: Getter, state: CheckState) {
  const hashers = new Map<Algorithm, IHasher>();
  for (const algorithm of ALGORITHMS.filter((algorithm) => checksums[algorithm])) {
    const saved = state.hashers?.[algorithm];
    hashers.set(algorithm, await portableHash(algorithm, saved ? Buffer.from(saved, "base64") : undefined));
  }
  let hashed = state.hashed ?? 0;
  const mismatch = (what: Message) => new MismatchError(msg("not-kept", { name, cause: what }));
  const save = () => {
    state.hashed = hashed;
    state.hashers = {};
    for (const [name, hasher] of hashers) state.hashers[name] = Buffer.from(hasher.save()).toString("base64");
  };
  const verify = () => {
    if (hashed !== size) throw mismatch(msg("wrong-size", { found: hashed, size }));
    for (const [algorithm, hasher] of hashers) {
      const before = hasher.save();
      const [found, promised] = [hasher.digest("hex"), checksums[algorithm]?.toLowerCase()];
      if (found !== promised)
        throw mismatch(msg("wrong-checksum", { algorithm, found, promised: String(promised) }));
      hasher.load(before);
    }
  };
  return {
    save,
    verify,
    /** `start` may lie before what has been hashed. */
    async *from(start = hashed): AsyncGenerator<Buffer> {
      let position = start;
      for await (const chunk of start < size ? download(get, start) : []) {
        if (position + chunk.length > size) throw mismatch(msg("too-long", { size }));
        for (const hasher of hashers.values()) hasher.update(chunk.subarray(hashed - position));
        position += chunk.length;
        hashed = Math.max(hashed, position);
        yield chunk;
      }
      verify();
    },
  };
}
