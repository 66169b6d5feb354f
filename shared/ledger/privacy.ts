import { unescape as decoded } from "node:querystring";
import type { Header } from "../formats/warc/header.ts";
import type { Report } from "./findings.ts";

const CREDENTIAL_FIELDS = ["cookie", "authorization", "proxy-authorization"];
const URL_FIELDS = ["referer", "location", "warc-target-uri", "warc-refers-to-target-uri"];
const SECRET_NAMES = [
  "pass(?:word|wd)?|pwd|(?:client_?)?secret|auth|authorization|jwt|sig|signature",
  "(?:(?:access|auth|id|refresh|oauth|private|session)[_-]?)?token|(?:api|access|secret)[_-]?key",
  "j?session_?id|phpsessid|x-(?:amz|goog)-(?:signature|credential|security-token)",
].join("|");
const SECRET_NAME = new RegExp(`(?:^|[[._-])(?:${SECRET_NAMES})\\]?(?:\\[\\d*\\])?$`, "i");
// Unanchored, and also in escaped form: one URL often holds another.
const USER_PART = /(:\/\/)[^/?#]+(?=@)|(%3A%2F%2F)(?:(?!%2F)[^/?#&])+(?=%40)/gi;
// What follows the colon is no port, so it is a password, even with a slash in it.
const LOOSE_USER_PART =
  /(:\/\/)[^/?#:[]*:(?!\d*[/?#])[^@\s]{1,256}(?=@)|(%3A%2F%2F)[\w.+-]*%3A(?!\d*%2F)[^&\s]{1,256}?(?=%40)/gi;
const PARAMETER = /(?:[?&;#]|%(?:25)?(?:3F|26))((?:(?!%(?:25)?(?:3F|26))[^?&;#=]){1,200}?)(?:=|%(?:25)?3D)/gi;
const VALUE = /[^&#>]*/y;

/** The URI with any user name, password or secret parameter hidden. */
export function redacted(uri: string): string {
  if (!/[@=%]/.test(uri)) return uri;
  const text = uri.replace(LOOSE_USER_PART, "$1$2REDACTED").replace(USER_PART, "$1$2REDACTED");
  let [shown, from] = ["", 0];
  for (const { 0: opening, 1: name = "", index } of text.matchAll(PARAMETER)) {
    if (index < from || !SECRET_NAME.test(decoded(decoded(name)))) continue;
    VALUE.lastIndex = index + opening.length;
    shown += text.slice(from, VALUE.lastIndex) + (VALUE.exec(text)?.[0] && "REDACTED");
    from = VALUE.lastIndex;
  }
  return shown + text.slice(from);
}

/** For a WARC or HTTP header that starts `at` bytes into the record. */
export function checkPrivacy({ firstLine, fields }: Header, at: number, report: Report): void {
  const hides = (text = "") => redacted(text) !== text;
  const places = [
    ...CREDENTIAL_FIELDS.filter((name) => fields.has(name)).map((name) => `the ${name} header`),
    ...URL_FIELDS.filter((name) => hides(fields.get(name))).map((name) => `the URL in ${name}`),
    ...(hides(firstLine) ? ["the request line"] : []),
  ];
  if (places.length > 0) report("private-data", `Credentials may be exposed by ${places.join(" and ")}`, at);
  if (fields.has("set-cookie"))
    report("sets-cookie", "The response sets a cookie, which may open a session", at);
}
