// A child process that stands in for Lambda's runtime: node runtime.js <file> <export> <timeout in seconds>
import { randomUUID } from "node:crypto";
import { pathToFileURL } from "node:url";

const [file, name, seconds] = process.argv.slice(2);
const loading = import(pathToFileURL(file));

process.on("disconnect", () => process.exit());
process.on("message", async ({ event, timeLeft = seconds * 1000 }) => {
  const end = Date.now() + timeLeft;
  const context = { awsRequestId: randomUUID(), getRemainingTimeInMillis: () => end - Date.now() };
  try {
    process.send({ result: await (await loading)[name](event, context) });
  } catch (error) {
    process.send({ error: error.stack });
  }
});
