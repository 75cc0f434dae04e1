// What the pages share: requests, messages, and redrawing the parts that the server marks as live.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

const reviewer = $("#by");
if (reviewer.value === reviewer.defaultValue) reviewer.value = sessionStorage.getItem("reviewer") ?? reviewer.value;
addEventListener("pagehide", () => sessionStorage.setItem("reviewer", reviewer.value));

let fading;
export function say(text, isProblem = false) {
  const box = $("#message");
  box.textContent = text && text[0].toUpperCase() + text.slice(1);
  box.className = isProblem ? "problem" : "";
  clearTimeout(fading);
  if (!isProblem) fading = setTimeout(() => (box.textContent = ""), 6000);
}

export function clock(seconds) {
  const tenths = Math.round(Math.abs(seconds) * 10);
  return `${seconds < 0 ? "-" : ""}${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

/** Who is changing what they were shown. */
export const author = () => ({ by: reviewer.value, revision: $("#heading")?.dataset.revision ?? "" });

/** The server's answer, or null once the problem has been shown. */
export async function send(address, body) {
  try {
    const response = await fetch(address, { method: "POST", body });
    const answer = await response.json().catch(() => ({ error: `the app answered ${response.status}` }));
    if (response.ok) return answer;
    say(`${answer.error}.`, true);
    if (!reviewer.value.trim()) reviewer.focus();
  } catch {
    say("The app did not answer, so this may not have been saved. Is scbu review still running?", true);
  }
  return null;
}

export const post = (address, fields = {}) => send(address, JSON.stringify({ ...author(), ...fields }));

let queue = Promise.resolve();
/** Changes wait for each other, so that each names the revision that the last one left. */
export function inTurn(work) {
  const done = queue.then(work);
  queue = done.catch(() => {});
  return done;
}

export function change(address, fields, words = "") {
  return inTurn(async () => {
    const answer = await post(address, fields);
    await redraw();
    if (answer) say(words);
    return answer;
  });
}

export async function redraw() {
  const response = await fetch(location.pathname).catch(() => null);
  if (!response) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) return say($(".problem", fresh)?.textContent ?? "This page can no longer be shown.", true);
  const focused = document.activeElement;
  const around = focused.closest("[id]")?.id;
  for (const part of $$("[data-live]")) {
    for (const open of $$("details[open]", part)) fresh.getElementById(open.id)?.setAttribute("open", "");
    part.replaceWith(fresh.getElementById(part.id));
  }
  if (!focused.isConnected) {
    const again = document.getElementById(around);
    (again?.querySelector("summary") ?? again)?.focus({ preventScroll: true });
  }
  document.dispatchEvent(new Event("redrawn"));
}

export const confirmed = (button) => !button.dataset.confirm || confirm(button.dataset.confirm);

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-post]");
  if (button && confirmed(button)) change(button.dataset.post, {}, button.dataset.done);
});
