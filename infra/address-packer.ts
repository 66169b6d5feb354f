import { Stack } from "aws-cdk-lib";
import { Function as EdgeFunction, FunctionCode, FunctionRuntime } from "aws-cdk-lib/aws-cloudfront";
import type { Construct } from "constructs";

/** These are 8,000 bytes in Base64, and CloudFront takes a URL of 8,192 bytes, with the origin's host name. */
const MOST_BYTES = 6000;

/** CloudFront's runtime has little syntax past ES5. `requestOf` undoes this. */
const CODE = `function handler(event) {
  var request = event.request;
  var query = request.rawQueryString();
  var address = Buffer.from(request.uri.slice(1) + (query === undefined ? "" : "?" + query), "utf8");
  if (address.length >= ${MOST_BYTES}) {
    return {
      statusCode: 414,
      statusDescription: "URI Too Long",
      headers: {
        "content-type": { value: "text/plain; charset=utf-8" },
        "access-control-allow-origin": { value: "*" }
      },
      body: "The path and query of this address are over ${MOST_BYTES.toLocaleString("en")} bytes long.\\n"
    };
  }
  request.uri = "/" + address.toString("base64url");
  request.querystring = {};
  return request;
}`;

const ID = "CarrelAddressPacker";

/**
 * The stack's one CloudFront function, which makes a reader's path and query into a path of Base64. They may hold an
 * archived URL, and a function URL refuses some queries, and fails the signature of some paths.
 *
 * The behaviour is chosen before this runs, and the cache key is made after, of the same path that the origin reads.
 * So a reader can neither forge an address nor have its reply cached under another, as a header would allow.
 */
export function addressPacker(scope: Construct): EdgeFunction {
  const stack = Stack.of(scope);
  return (
    (stack.node.tryFindChild(ID) as EdgeFunction | undefined) ??
    new EdgeFunction(stack, ID, {
      comment: "Carries a reader's path and query to Carrel unchanged",
      runtime: FunctionRuntime.JS_2_0,
      code: FunctionCode.fromInline(CODE),
    })
  );
}
