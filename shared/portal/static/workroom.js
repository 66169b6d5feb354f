// Sends the workroom's forms. CloudFront passes a body on only with its hash, which a plain form cannot give.
import { markSent, redraw } from "./redraw.js";

const FLASH = "carrel-said";
const REFRESH_MS = 2000;
/** A queue's count can lag, so the page is watched for a while after any action. */
let refreshesOwed = 0;
const said = document.getElementById("said");

export async function post(address, body) {
  const request = new Request(address, { method: "POST", body });
  const bytes = await request.arrayBuffer();
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  const hash = [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const headers = { ...Object.fromEntries(request.headers), "x-amz-content-sha256": hash };
  const reply = await fetch(address, { method: "POST", headers, body: bytes });
  const answer = await reply.json().catch(() => ({ error: `The server answered ${reply.status}.` }));
  if (!reply.ok) throw Object.assign(new Error(answer.error), { field: answer.field });
  return answer;
}

function say(message) {
  said.textContent = message;
  refreshesOwed = 10;
}

/** A browser does not ask twice for an image at one address. */
function renewThumbnails() {
  for (const image of document.querySelectorAll("img[src*='/thumbnail?']")) image.src += `&at=${Date.now()}`;
}

/** Shows what an action has changed. */
export async function update(message = "") {
  await redraw("workroom");
  say(message);
  // The portal serves the thumbnails, and takes this long to see a newly pinned one.
  setTimeout(renewThumbnails, REFRESH_MS);
  // An upload can end while the curator is typing elsewhere.
  if (message && document.activeElement === document.body) said.focus();
}

/** Runs a form's work with its buttons off. An error is shown at the top of the form, and what was typed stays. */
export async function whileBusy(form, work) {
  const buttons = form.querySelectorAll("button");
  form.querySelector(".refusal")?.remove();
  said.textContent = "";
  for (const button of buttons) button.disabled = true;
  try {
    await work();
  } catch (error) {
    const refusal = Object.assign(document.createElement("p"), { className: "refusal", tabIndex: -1 });
    refusal.role = "alert";
    const label = form.elements[error.field]?.labels?.[0]?.textContent;
    refusal.textContent = `There is a problem. ${label ? `${label}: ` : ""}${error.message}`;
    form.prepend(refusal);
    refusal.focus();
  }
  for (const button of buttons) button.disabled = false;
}

addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented) return;
  if (form.method !== "post") return markSent(form);
  event.preventDefault();
  const fields = new FormData(form, event.submitter);
  whileBusy(form, async () => {
    const { message, location: next } = await post(form.action, fields);
    markSent(form);
    if (!next) return update(message);
    form.inert = true;
    sessionStorage[FLASH] = message;
    location.assign(next);
  });
});
document.documentElement.classList.add("ready");

if (sessionStorage[FLASH]) {
  say(sessionStorage[FLASH]);
  said.focus();
  sessionStorage.removeItem(FLASH);
}

async function refresh() {
  const live = document.getElementById("live");
  if (live && !document.hidden && (live.hasAttribute("data-busy") || refreshesOwed-- > 0))
    await redraw("live", (old, fresh) => !fresh.isEqualNode(old) && !old.contains(document.activeElement));
  setTimeout(refresh, REFRESH_MS);
}
setTimeout(refresh, REFRESH_MS);
