// Sends files in parts, straight to the bucket where there is one.
import { markSent } from "./redraw.js";
import { post, update, whileBusy } from "./workroom.js";

const TRIES = 4;
const PARTS_AT_ONCE = 3;
const form = document.getElementById("upload");
const ask = (step, values) => post(`/workroom/upload/${step}`, new URLSearchParams(values));
const warn = (event) => event.preventDefault();

/** `fetch` cannot tell how much of a body has gone. */
function put(url, blob, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("PUT", url);
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onloadend = () => {
      const { status } = request;
      if (status === 200) resolve(request.getResponseHeader("ETag") ?? "");
      else reject(new Error(status ? `A part was refused with ${status}.` : "The connection broke."));
    };
    request.send(blob);
  });
}

async function send(file, bar) {
  const { collection } = form.dataset;
  const { upload, partSize, inOrder } = await ask("begin", { collection, name: file.name, size: file.size });
  const count = Math.ceil(file.size / partSize);
  const [tags, sent] = [[], []];
  let next = 0;

  async function sendPart(index, triesLeft = TRIES) {
    try {
      const { url } = await ask("address", { upload, number: index + 1 });
      tags[index] = await put(url, file.slice(index * partSize, (index + 1) * partSize), (bytes) => {
        sent[index] = bytes;
        bar.value = sent.reduce((sum, part) => sum + part, 0);
      });
    } catch (error) {
      if (triesLeft === 1) throw error;
      await new Promise((resolve) => setTimeout(resolve, 1000 * 3 ** (TRIES - triesLeft)));
      await sendPart(index, triesLeft - 1);
    }
  }
  async function sendParts() {
    while (next < count) await sendPart(next++);
  }

  try {
    await Promise.all(Array.from({ length: inOrder ? 1 : PARTS_AT_ONCE }, sendParts));
    await ask("complete", { upload, tags: tags.join(",") });
  } catch (error) {
    next = count;
    await ask("abort", { upload }).catch(() => {});
    throw error;
  }
}

function rowFor(file) {
  const row = form.querySelector("template").content.firstElementChild.cloneNode(true);
  row.querySelector("bdi").textContent = file.name;
  Object.assign(row.querySelector("progress"), { max: file.size || 1, value: 0 });
  return { file, row };
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  whileBusy(form, async () => {
    const chooser = form.elements.files;
    const files = [...chooser.files].map(rowFor);
    form.querySelector("ul").replaceChildren(...files.map(({ row }) => row));
    const failed = new DataTransfer();
    chooser.disabled = true;
    addEventListener("beforeunload", warn);
    for (const { file, row } of files) {
      row.querySelector("output").textContent = await send(file, row.querySelector("progress")).then(
        () => "Uploaded",
        (error) => {
          failed.items.add(file);
          return error.message;
        },
      );
    }
    removeEventListener("beforeunload", warn);
    // Pressing Upload again tries only those that did not arrive.
    Object.assign(chooser, { disabled: false, files: failed.files });
    markSent(form);
    const { length } = failed.items;
    if (length === 0) return update("Uploaded. Indexing has begun.");
    await update();
    throw new Error(`Not uploaded: ${length} of ${files.length}. The reasons are below.`);
  });
});
form.querySelector("button").disabled = false;
