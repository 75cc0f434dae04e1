// The set-up page.
import { $, $$, author, post, say, send } from "./page.js";
import { setUpPlan } from "./plan.js";
import { Player } from "./player.js";

const ROLES = ["child", "parent", "doctor"];
const form = $("#setup");
const player = $("#player") && new Player($("#player"));
const touched = new Set();
setUpPlan();

const personField = (role) => form.elements[`videos.${player.index}.people.${role}`];
const read = (field) => (field.name.includes(".people.") && field.value.startsWith("[") ? JSON.parse(field.value) : field.value);

function showPeople() {
  for (const pin of $$(".pin")) pin.remove();
  for (const role of ROLES) {
    const at = read(personField(role));
    // People move, so a pin belongs to its own frame.
    if (!Array.isArray(at) || Math.abs(at[2] - player.video.currentTime) > 0.5) continue;
    const pin = Object.assign(document.createElement("span"), { className: "pin", textContent: role });
    Object.assign(pin.style, { left: `${at[0] * 100}%`, top: `${at[1] * 100}%` });
    $(".picture").append(pin);
  }
}

player?.addEventListener("moved", showPeople);
player?.video.addEventListener("click", ({ offsetX, offsetY, target: video }) => {
  const role = form.elements.role.value;
  const at = [offsetX / video.clientWidth, offsetY / video.clientHeight, video.currentTime].map((n) => Number(n.toFixed(3)));
  const field = personField(role);
  field.options[4] = new Option("Where clicked", JSON.stringify(at), true, true);
  field.dispatchEvent(new Event("input", { bubbles: true }));
  form.elements.role.value = ROLES[(ROLES.indexOf(role) + 1) % ROLES.length];
});

form.addEventListener("input", ({ target }) => {
  if (target.name && target.name !== "role") touched.add(target.name);
  if (player) showPeople();
});

/** Only what was touched is sent, so that a default is not written down as a choice. */
async function save() {
  const changes = Object.fromEntries([...touched].map((name) => [name, read(form.elements[name]) || null]));
  const answer = form.reportValidity() && (await post("setup", { changes }));
  if (answer) touched.clear();
  if (answer) $("#heading").dataset.revision = answer.revision;
  return answer;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await save()) location.assign("./");
});

$("#recording").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (file && (await save())) {
    say("Copying the recording…");
    if (await send(`recordings?${new URLSearchParams({ ...author(), file: file.name })}`, file)) location.reload();
  }
  target.value = "";
});

addEventListener("beforeunload", (event) => touched.size && event.preventDefault());
