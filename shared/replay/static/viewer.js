// Tells the portal's banner where the reader has gone.
const viewer = document.querySelector("replay-web-page");

function relay({ detail: { url, ts, replayNotFoundError } }) {
  // The first event repeats the page's own `ts`, with the member's hash before the digits.
  const message = { url, ts: ts?.split("/").pop(), found: !replayNotFoundError };
  parent.postMessage(message, viewer.dataset.portal);
}

viewer.addEventListener("rwp-url-change", relay);
