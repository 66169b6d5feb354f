import type { APIGatewayProxyStructuredResultV2, LambdaFunctionURLEvent } from "aws-lambda";

/**
 * The request as the reader made it, at the public origin: CloudFront does not pass `Host` on.
 * Path and query are joined as text, as they may hold a whole archived URL.
 */
export function requestOf(event: LambdaFunctionURLEvent, origin: string): Request {
  const headers = new Headers();
  for (const [name, value = ""] of Object.entries(event.headers)) {
    // Lambda has decoded the value as UTF-8, and Headers takes only bytes.
    headers.set(name, Buffer.from(value).toString("latin1"));
  }
  headers.set("host", new URL(origin).host);
  if (event.cookies) headers.set("cookie", Buffer.from(event.cookies.join("; ")).toString("latin1"));
  const query = event.rawQueryString ? `?${event.rawQueryString}` : "";
  return new Request(origin + event.rawPath + query, {
    method: event.requestContext.http.method,
    headers,
    body: event.body ? Buffer.from(event.body, event.isBase64Encoded ? "base64" : "utf8") : undefined,
  });
}

/** Always in Base64, so that no guess about a media type can alter a byte. */
export async function resultOf(response: Response): Promise<APIGatewayProxyStructuredResultV2> {
  return {
    statusCode: response.status,
    headers: Object.fromEntries([...response.headers].filter(([name]) => name !== "set-cookie")),
    cookies: response.headers.getSetCookie(),
    body: Buffer.from(await response.arrayBuffer()).toString("base64"),
    isBase64Encoded: true,
  };
}
