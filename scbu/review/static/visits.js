// The list of visits.
import { $, $$, inTurn, redraw, say, send } from "./page.js";

function filter() {
  const words = $("#find").value.toLowerCase().split(/\s+/);
  for (const row of $$("#rows tr")) row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
}

$("#find").addEventListener("input", filter);
document.addEventListener("redrawn", filter);
setInterval(() => $("#stop-all") && inTurn(redraw), 2000);

$("#new-visit").addEventListener("submit", async (event) => {
  event.preventDefault();
  const { name, recording } = Object.fromEntries(new FormData(event.target));
  say("Copying the recording…");
  event.submitter.disabled = true;
  const answer = await send(`visits?${new URLSearchParams({ name, file: recording.name })}`, recording);
  event.submitter.disabled = false;
  if (answer) location.assign(answer.next);
});
