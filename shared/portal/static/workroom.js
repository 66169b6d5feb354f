// Sends the workroom's forms. CloudFront passes a body on only with its hash, which a plain form cannot give.
const FLASH = "carrel-said";
const REFRESH_MS = 2000;
/** A queue's count can lag, so the page is watched for a while after any action. */
let refreshesOwed = sessionStorage[FLASH] ? 10 : 0;

export async function post(address, body) {
  const request = new Request(address, { method: "POST", body });
  const bytes = await request.arrayBuffer();
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  const hash = [...digest].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const headers = { ...Object.fromEntries(request.headers), "x-amz-content-sha256": hash };
  const reply = await fetch(address, { method: "POST", headers, body: bytes });
  const answer = await reply.json().catch(() => ({ error: `The server answered ${reply.status}.` }));
  if (!reply.ok) throw new Error(answer.error);
  return answer;
}

export function goOn({ message, location: next }) {
  sessionStorage[FLASH] = message;
  if (next) location.assign(next);
  else location.reload();
}

/** Runs a form's work with its buttons off. A refusal is put at its head, and what was typed stays. */
export async function whileBusy(form, work) {
  const buttons = form.querySelectorAll("button");
  form.querySelector(".refusal")?.remove();
  for (const button of buttons) button.disabled = true;
  try {
    await work();
  } catch (error) {
    const refusal = Object.assign(document.createElement("p"), { className: "refusal", tabIndex: -1 });
    refusal.role = "alert";
    refusal.textContent = `There is a problem. ${error.message}`;
    form.prepend(refusal);
    refusal.focus();
    for (const button of buttons) button.disabled = false;
  }
}

addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post" || event.defaultPrevented) return;
  event.preventDefault();
  const fields = new FormData(form, event.submitter);
  whileBusy(form, async () => goOn(await post(form.action, fields)));
});

if (sessionStorage[FLASH]) {
  const said = document.getElementById("said");
  said.textContent = sessionStorage[FLASH];
  said.focus();
  sessionStorage.removeItem(FLASH);
}

async function refresh() {
  const live = document.getElementById("live");
  if (!live || (!live.hasAttribute("data-busy") && refreshesOwed-- <= 0)) return;
  if (!document.hidden) {
    const html = await fetch(location.href).then(
      (reply) => reply.text(),
      () => "",
    );
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("live");
    if (fresh && !fresh.isEqualNode(live) && !live.contains(document.activeElement)) live.replaceWith(fresh);
  }
  setTimeout(refresh, REFRESH_MS);
}
setTimeout(refresh, REFRESH_MS);
