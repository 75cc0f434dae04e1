// A visit's page: playing moments, keys, progress, and signing.
import { setUpEditor } from "./editor.js";
import { $, $$, author, change, inTurn, redraw } from "./page.js";
import { Player } from "./player.js";

const player = $("#player") && new Player($("#player"));
setUpEditor(player);

function showPlayhead() {
  const lanes = $(".lanes");
  if (player) lanes?.style.setProperty("--at", Math.min(Math.max(player.time / lanes.dataset.seconds, 0), 1));
}
player?.addEventListener("moved", showPlayhead);

document.addEventListener("click", (event) => {
  const moment = event.target.closest("[data-time]");
  const lane = event.target.closest(".lanes > svg");
  if (moment) {
    const [start, end] = [Number(moment.dataset.time), Number(moment.dataset.until)];
    if (moment.matches("a")) {
      event.preventDefault();
      const trial = $$("#trials summary[data-time]").find((each) => Number(each.dataset.until) > start);
      if (trial) trial.parentElement.open = true;
      if (!player || moment.closest(".lanes")) trial?.scrollIntoView({ block: "center" });
    }
    if (!moment.matches("[open] > summary")) player?.playMoment(start, end);
  } else if (lane) {
    const { left, width } = lane.getBoundingClientRect();
    player?.seek(((event.clientX - left) / width) * $(".lanes").dataset.seconds);
  }
});

// A list takes letters for itself, so after a choice by pointer it gives the keys back.
for (const list of $$(".stage select")) {
  let byPointer = false;
  list.addEventListener("pointerdown", () => (byPointer = true));
  list.addEventListener("keydown", () => (byPointer = false));
  list.addEventListener("change", () => byPointer && $("#play").focus());
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=range], [type=checkbox], [type=radio])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const button = { t: "#mark-trial", p: "#mark-prompt", e: "#add-event", u: "#undo", k: "#play" }[key];
  const step = { j: -1, l: 1 }[key];
  if (button) event.repeat || $(button)?.click();
  else if (step) player?.seek(player.time + step * (event.shiftKey ? 0.1 : 1));
  else if (key === "v") player?.show((player.index + 1) % player.views.length);
  else return;
  event.preventDefault();
});

setInterval(async () => {
  if (!$("#progress")) return;
  const job = await fetch("progress").then((response) => response.json(), () => null);
  const box = $("#progress");
  if (!job || !box) return;
  if (job.state !== "waiting" && job.state !== "running") return inTurn(() => $("#progress") && redraw());
  $("span", box).textContent = job.stage;
  $("p", box).textContent = job.lines.join("\n");
  job.percent === null ? $("progress", box).removeAttribute("value") : ($("progress", box).value = job.percent);
}, 400);

let shown = author().revision;
function refresh() {
  const form = $("#sign");
  form.hidden = $("#signed").dataset.canSign !== "true";
  // A conclusion was chosen for what was shown then.
  if (shown !== (shown = author().revision)) for (const choice of form.elements.conclusion) choice.checked = false;
  for (const link of $$("[data-document]")) {
    const address = new URL(link.href);
    $("#pictures")?.checked ? address.searchParams.set("pictures", "") : address.searchParams.delete("pictures");
    link.href = address;
  }
  showPlayhead();
}
refresh();
document.addEventListener("redrawn", refresh);
$("#pictures")?.addEventListener("change", refresh);

$("#sign").addEventListener("submit", (event) => {
  event.preventDefault();
  change("sign", { ...author(), ...Object.fromEntries(new FormData(event.target)) }, "Signed.");
});

document.addEventListener("click", ({ target }) => {
  const kind = target.closest("[data-print]")?.dataset.print;
  const page = kind && open($(`#open-${kind}`).href);
  page?.addEventListener("load", () => page.print());
});
