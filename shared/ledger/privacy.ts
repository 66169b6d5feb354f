import type { Header } from "../formats/warc/header.ts";
import type { Report } from "./findings.ts";

const CREDENTIAL_FIELDS = ["cookie", "authorization", "proxy-authorization"];
const URL_FIELDS = ["referer", "location", "warc-target-uri", "warc-refers-to-target-uri"];
const SECRET_NAMES = [
  "pass(?:word|wd)?|pwd|(?:client_?)?secret|auth|authorization|jwt|sig|signature",
  "(?:(?:access|auth|id|refresh|oauth|private|session)[_-]?)?token|(?:api|access|secret)[_-]?key",
  "j?session_?id|phpsessid|x-(?:amz|goog)-(?:signature|credential|security-token)",
].join("|");
// Unanchored, and also in escaped form: one URL often holds another.
const USER_PART = /(:\/\/)[^/?#]+(?=@)|(%3A%2F%2F)(?:(?!%2F)[^/?#&])+(?=%40)/gi;
const SECRET_PARAMETER = new RegExp(`((?:[?&;#]|%3F|%26)(?:${SECRET_NAMES})(?:=|%3D))[^&#>]+`, "gi");

/** The URI with any user name, password or secret parameter hidden. */
export function redacted(uri: string): string {
  if (!/[@=%]/.test(uri)) return uri;
  return uri.replace(USER_PART, "$1$2REDACTED").replace(SECRET_PARAMETER, "$1REDACTED");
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
