import { createHash } from "node:crypto";
import { deserialize, serialize } from "node:v8";
import type { IHasher } from "hash-wasm";
import type { Algorithm } from "../formats/warc/digest.ts";

const JS_WACZ_BLOCK = 64 << 10;

const PORTABLE = {
  md5: "createMD5",
  sha1: "createSHA1",
  sha256: "createSHA256",
  sha512: "createSHA512",
} as const;

export interface HashMethod {
  /** SHA-256 unless given. */
  algorithm?: Algorithm;
  /** Each 64 KiB block is hashed twice, as js-wacz did. */
  form?: "doubled";
}

export interface Hasher {
  update(bytes: Buffer): void;
  digest(): string;
  /** Only a portable hasher can be saved. */
  save(): string;
}

interface State {
  hash?: Uint8Array;
  /** The block that has been begun, and hashed once. */
  begun: Buffer;
}

/** Node's own hashes are several times quicker, but only hash-wasm's state can be carried to the next turn. */
export async function portableHash(algorithm: Algorithm, saved?: Uint8Array): Promise<IHasher> {
  const hash = await (await import("hash-wasm"))[PORTABLE[algorithm]]();
  return saved ? hash.load(saved) : hash;
}

export async function openHasher(
  { algorithm = "sha256", form }: HashMethod,
  portable: boolean,
  saved?: string,
): Promise<Hasher> {
  const state: State = saved ? deserialize(Buffer.from(saved, "base64")) : { begun: Buffer.of() };
  const hash = portable ? await portableHash(algorithm, state.hash) : createHash(algorithm);
  return {
    update(bytes) {
      for (const piece of form === "doubled" ? doubled(state, bytes) : [bytes]) hash.update(piece);
    },
    digest() {
      hash.update(state.begun);
      return hash.digest("hex") as string;
    },
    save: () => serialize({ ...state, hash: (hash as IHasher).save() }).toString("base64"),
  };
}

function* doubled(state: State, bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; ) {
    const piece = bytes.subarray(at, at + JS_WACZ_BLOCK - state.begun.length);
    at += piece.length;
    yield piece;
    const isWhole = state.begun.length + piece.length === JS_WACZ_BLOCK;
    if (isWhole) yield* [state.begun, piece];
    state.begun = Buffer.concat(isWhole ? [] : [state.begun, piece]);
  }
}
