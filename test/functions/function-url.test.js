import { describe, expect, it } from "vitest";
import { requestOf, resultOf } from "../../functions/support/function-url.ts";
import { sampleEvent } from "./lambda.js";

const ORIGIN = "https://library.example";
const request = (fields) => requestOf({ ...sampleEvent("portal-search"), ...fields }, ORIGIN);

describe("a function URL's event", () => {
  it("keeps an archived URL's slashes, escapes and query", () => {
    const rawPath = "/web/20240101000000/https://a.example//b%2Fc%20d/100%25";
    const rawQueryString = "z=1&a=%2B+b&z=2&flag";
    expect(request({ rawPath, rawQueryString }).url).toBe(`${ORIGIN}${rawPath}?${rawQueryString}`);
  });

  it("stays on the public origin whatever its path and Host say", () => {
    const { url, headers } = request({ rawPath: "//elsewhere.example/", rawQueryString: "" });
    expect([url, headers.get("host")]).toEqual([`${ORIGIN}//elsewhere.example/`, "library.example"]);
  });

  it("passes on cookies, and headers that are not ASCII", () => {
    const { headers } = request({ cookies: ["a=1", "b=2"], headers: { referer: "https://a.example/図" } });
    expect(headers.get("cookie")).toBe("a=1; b=2");
    expect(Buffer.from(headers.get("referer"), "latin1").toString()).toBe("https://a.example/図");
  });
});

describe("a function URL's result", () => {
  it("keeps every byte, even of text, and each cookie apart", async () => {
    const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
    const cookies = ["a=1; Expires=Thu, 01 Jan 2032 00:00:00 GMT", "b=2"];
    const headers = [["content-type", "text/plain"], ...cookies.map((cookie) => ["set-cookie", cookie])];
    expect(await resultOf(new Response(bytes, { status: 206, headers }))).toEqual({
      statusCode: 206,
      headers: { "content-type": "text/plain" },
      cookies,
      body: bytes.toString("base64"),
      isBase64Encoded: true,
    });
  });
});
