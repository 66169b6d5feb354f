import type { Content, PageType } from "../model/documents.ts";

const TYPES = new Map<string, PageType>([
  ["text/html", "html"],
  ["application/xhtml+xml", "html"],
  ["application/pdf", "pdf"],
  ["application/x-pdf", "pdf"],
  ["text/plain", "text"],
]);

/** Above the limit of the index, so that the index cuts a long text and a warning is recorded. */
export const MAX_TEXT_LENGTH = 5 << 20;

export const NO_CONTENT: Content = {
  type: "other",
  title: "",
  headings: "",
  description: "",
  keywords: "",
  author: "",
  language: "",
  text: "",
};

/** `undefined` where the media type does not say, and only the bytes can. */
export function pageTypeOf(mime: string, url: string): PageType | undefined {
  const unstated = /^(|-|unk|no-type|\*\/\*|(.*\/)?unknown|warc\/revisit)$/.test(mime);
  const download = /octet-stream|download/.test(mime) && mayNamePdf(url);
  return unstated || download ? undefined : (TYPES.get(mime) ?? "other");
}

/** Whether a URL's path ends in `.pdf`, in the name of a script, or in no extension. */
function mayNamePdf(url: string): boolean {
  const extension = /\.(\w{2,5})$/.exec(URL.parse(url)?.pathname ?? "")?.[1];
  return !extension || /^(pdf|php|aspx?|ashx|jsp|cfm|cgi|do)$/i.test(extension);
}

/** How images, sound, video, fonts and compressed files begin. */
const BINARY =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: signatures are bytes
  /^(\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}(WEBP|WAVE|AVI )|\0.{3}ftyp|\0\0\x01\0|(II\*\0|MM\0\*)|OggS\0|ID3[\x02-\x04]|\x1aE\xdf\xa3|wOF[F2]\0|PK\x03\x04|\x1f\x8b\x08)/s;

/** What a body is. Servers mislabel files, so a signature at its very start overrules the stated type. */
export function typeOfBody(body: Buffer, stated?: PageType): PageType {
  const start = body.toString("latin1", 0, 12);
  if (start.startsWith("%PDF-")) return "pdf";
  return BINARY.test(start) ? "other" : (stated ?? sniffPageType(body));
}

function sniffPageType(body: Buffer): PageType {
  const start = body.toString("latin1", 0, 1024);
  if (start.includes("%PDF-")) return "pdf";
  return /^(\xef\xbb\xbf)?\s*<(!doctype html|!--|(html|head|body|title|script|div|h1|p)[\s>])/i.test(start)
    ? "html"
    : "other";
}
