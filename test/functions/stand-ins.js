import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { buffer, json, text } from "node:stream/consumers";
import { sampleEvent } from "./lambda.js";

async function listen(handle, hostname = "127.0.0.1") {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    url: `http://${hostname}:${server.address().port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** SSM's GetParameter, over a Map from names to values. */
export const parameterStore = (parameters) =>
  listen(async (request, response) => {
    const { Name } = await json(request);
    const found = parameters.has(Name);
    response.writeHead(found ? 200 : 400, { "content-type": "application/x-amz-json-1.1" });
    const body = found
      ? { Parameter: { Name, Value: parameters.get(Name) } }
      : { __type: "ParameterNotFound" };
    response.end(JSON.stringify(body));
  });

/** SNS's Publish, into an array. */
export const topic = (messages) =>
  listen(async (request, response) => {
    messages.push(Object.fromEntries(new URLSearchParams(await text(request))));
    response.end(
      "<PublishResponse><PublishResult><MessageId>1</MessageId></PublishResult></PublishResponse>",
    );
  });

/** Secrets Manager's GetSecretValue, which answers with one secret whatever is asked. */
export const secretStore = (secret) =>
  listen((_, response) => response.end(JSON.stringify({ SecretString: JSON.stringify(secret) })));

/** What CloudFront and a function URL do between a browser and a function. */
export const distribution = (hostname, invoke) =>
  listen(async (request, response) => {
    const event = sampleEvent("replay-service-worker");
    const [, rawPath, rawQueryString] = /^([^?]*)\??(.*)$/s.exec(request.url);
    const { cookie, host: _, ...headers } = request.headers;
    Object.assign(event, { rawPath, rawQueryString, cookies: cookie?.split("; ") });
    Object.assign(event.headers, headers);
    Object.assign(event.requestContext.http, { method: request.method, path: rawPath });
    const result = await invoke(event).catch((error) => ({ statusCode: 502, body: error.message }));
    const body = Buffer.from(result.body, result.isBase64Encoded ? "base64" : "utf8");
    response.writeHead(result.statusCode, {
      ...result.headers,
      "set-cookie": result.cookies ?? [],
      "content-length": body.length,
    });
    response.end(body);
  }, hostname);

/** Passes requests on to a real server unchanged, signatures included, and reports each to `record`. */
export const recorder = (target, record) =>
  listen(async (request, response) => {
    const { method, headers, url } = request;
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const onward = forward(target, { method, headers, path: url }, (answer) => {
      record({
        method,
        url: new URL(url, target),
        headers,
        body,
        bytes: Number(answer.headers["content-length"] ?? 0),
      });
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    onward.on("error", () => response.destroy()).end(body);
  });
