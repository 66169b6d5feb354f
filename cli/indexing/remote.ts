import { unescape as decode } from "node:querystring";
import { BadInputError } from "../../shared/base/errors.ts";
import { hashOf } from "../../shared/base/ids.ts";
import type { Parts } from "../../shared/crawls/carrel.ts";
import { safeName } from "../../shared/importers/import-item.ts";
import { Scratch } from "../../shared/ledger/scratch.ts";
import { isArchiveKey, isBareKey } from "../../shared/model/archive-key.ts";
import { linkKey } from "../../shared/model/link-key.ts";
import { download, extentOf, type Getter, probe, tagOf } from "../../shared/remote/download.ts";
import { request, withoutQuery } from "../../shared/remote/http.ts";
import { saveLink } from "../../shared/remote/link.ts";
import { log } from "../output.ts";
import { interruption } from "../session.ts";
import type { Depositor } from "./deposit.ts";
import { checkedInput } from "./inputs.ts";

const SECRET_PARAMETER = /(^|[-_])(sig|signature|token|key|auth|password|credential)($|[-_])/i;

interface Taking {
  collection: string;
  depositor: Depositor;
  /** Whether to keep a copy even where a link would do. */
  copy?: boolean;
}

/** Links to the file at a URL, or copies it in. Gives its key. */
export async function takeUrl(
  holdings: Parts<"catalog" | "upstream">,
  url: URL,
  taking: Taking,
): Promise<string> {
  const { catalog, upstream } = holdings;
  const get: Getter = (headers) => request(upstream, url, { headers });
  const name = safeName(decode(url.pathname.split("/").at(-1) ?? ""));
  const probed = await probe(get);
  const { size = 0 } = extentOf(probed);
  const tag = tagOf(probed);

  const reason = reasonToCopy(url, name, probed.status);
  if (taking.copy || reason) {
    if (!taking.copy) log(`${withoutQuery(url)} ${reason}, so it is copied in`);
    const scratch = await Scratch.open();
    try {
      for await (const chunk of download(sameFile(get))) {
        interruption().throwIfAborted();
        await scratch.append(chunk);
      }
      const source = { name, size: scratch.size, read: scratch.read.bind(scratch) };
      return await taking.depositor.deposit(await checkedInput(source));
    } finally {
      await scratch.close();
    }
  }

  const start: Buffer[] = [];
  for await (const chunk of download(get, 0, Math.min(size, 4))) start.push(chunk);
  if (Buffer.concat(start).toString("latin1") !== "PK\x03\x04")
    throw new BadInputError("It is not a WACZ: it is not a ZIP file");
  const key = linkKey(taking.collection, hashOf([url.href], 12), isArchiveKey(name) ? name : `${name}.wacz`);
  await saveLink(catalog, { key, size, tag, to: { url: url.href } });
  return key;
}

function reasonToCopy(url: URL, name: string, status: number): string | undefined {
  if (status !== 206) return "cannot be read by ranges";
  if (isBareKey(name)) return "is not a WACZ";
  // A link's URL is kept in the catalog, and readers who download the file are sent to it.
  const secret =
    url.username || url.password || [...url.searchParams.keys()].some((key) => SECRET_PARAMETER.test(key));
  return secret ? "is reached with a password or signature" : undefined;
}

/** A download that goes on after a cut must not join two versions. */
function sameFile(get: Getter): Getter {
  let first: string | undefined;
  return async (headers) => {
    const reply = await get(headers);
    const resumed = first !== undefined;
    first ??= tagOf(reply);
    if (!resumed || (tagOf(reply) === first && (reply.headers.etag || reply.headers["last-modified"])))
      return reply;
    reply.body.destroy();
    throw new Error("The download broke off, and the file may have changed since");
  };
}
