import { isAscii, isUtf8 } from "node:buffer";
import { ResultType, Sniffer } from "encoding-sniffer/sniffer";

const SNIFF_STEP = 256;

/** The character set of a decoded body. Ingest and replay both ask this, so that they agree. */
export function charsetOf(body: Buffer, contentType: string, type: "html" | "text"): string {
  // Browsers heed a late <meta charset> too. Plain text has only its byte-order mark.
  const maxBytes = type === "html" ? 16_384 : 3;
  const sniffer = new Sniffer({
    transportLayerEncodingLabel: /charset\s*=\s*["']?([^\s"';,]+)/i.exec(contentType)?.[1],
    defaultEncoding: isUtf8(wholeCharacters(body)) ? "utf-8" : "windows-1252",
    maxBytes,
  });
  // The sniffer would read on after a `<meta>`, which nothing later can overrule.
  for (let at = 0; at < Math.min(body.length, maxBytes); at += SNIFF_STEP) {
    sniffer.write(body.subarray(at, at + SNIFF_STEP));
    if (sniffer.resultType <= ResultType.META_TAG) break;
  }
  return sniffer.encoding;
}

/** Crawlers cut long bodies at any byte, even inside a character. */
function wholeCharacters(body: Buffer): Buffer {
  const cut = /[\xc2-\xf4][\x80-\xbf]{0,2}$/.exec(body.toString("latin1", Math.max(0, body.length - 3)));
  return cut && !isAscii(body.subarray(0, -cut[0].length)) ? body.subarray(0, -cut[0].length) : body;
}
