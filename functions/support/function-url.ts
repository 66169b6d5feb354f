import { Readable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
import type { APIGatewayProxyStructuredResultV2, LambdaFunctionURLEvent } from "aws-lambda";
import { HAND_OVER_STATUS } from "../../shared/config/hand-over.ts";
import { ByteReader } from "../../shared/formats/byte-reader.ts";

/**
 * The request as the reader made it, at the public origin: CloudFront does not pass `Host` on.
 * Its path and query come as infra/address-packer.ts packed them.
 */
export function requestOf(event: LambdaFunctionURLEvent, origin: string): Request {
  const headers = new Headers();
  for (const [name, value = ""] of Object.entries(event.headers)) {
    // Lambda has decoded the value as UTF-8, and Headers takes only bytes.
    headers.set(name, Buffer.from(value).toString("latin1"));
  }
  headers.set("host", new URL(origin).host);
  if (event.cookies) headers.set("cookie", Buffer.from(event.cookies.join("; ")).toString("latin1"));
  return new Request(`${origin}/${Buffer.from(event.rawPath.slice(1), "base64url")}`, {
    method: event.requestContext.http.method,
    headers,
    body: event.body ? Buffer.from(event.body, event.isBase64Encoded ? "base64" : "utf8") : undefined,
  });
}

/** Always in Base64, so that no guess about a media type can alter a byte. */
export async function resultOf(response: Response): Promise<APIGatewayProxyStructuredResultV2> {
  const body = Buffer.from(await response.arrayBuffer()).toString("base64");
  return { ...headOf(response), body, isBase64Encoded: true };
}

/** Lambda cuts a streamed reply off at 200 MB, headers included. */
export const MOST_REPLY_BYTES = 199e6;

/**
 * A streamed reply with no bytes may never end, and a byte of filling would alter an archived payload.
 * So a reply without a body is left to the function that does not stream.
 */
export const HANDED_OVER = {
  statusCode: HAND_OVER_STATUS,
  headers: { "content-type": "text/plain; charset=utf-8", "cache-control": "no-store" },
  body: "This reply has no body. CloudFront should have asked the second origin of its group.\n",
};

/** For a function URL that streams, and so is not held to 6 MB. */
export async function streamedResultOf(response: Response): Promise<object> {
  if (!response.body) return HANDED_OVER;
  const source = Readable.fromWeb(response.body as ReadableStream);
  const reader = new ByteReader(source);
  if (await reader.atEnd()) return HANDED_OVER;
  return { ...headOf(response), body: Readable.from(reader.stream()).once("close", () => source.destroy()) };
}

/** An archived status is no fault of the site's, and nor is a reply that tells the client to ask again. */
export function isFault({ status, headers }: Response): boolean {
  return status >= 500 && !headers.has("memento-datetime") && !headers.has("carrel-pending");
}

function headOf({ status, headers }: Response) {
  return {
    statusCode: status,
    headers: Object.fromEntries([...headers].filter(([name]) => name !== "set-cookie")),
    cookies: headers.getSetCookie(),
  };
}
