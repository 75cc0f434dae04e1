// The set-up page.
import { $, $$, author, post, say, send } from "./page.js";
import { setUpPlan } from "./plan.js";
import { Player } from "./player.js";

const ROLES = ["child", "parent", "doctor"];
const form = $("#setup");
const player = $("#player") && new Player($("#player"));
// From the page's own text, since a field may have been filled in before this script ran.
const fields = [...form.elements].filter((field) => field.name && field.name !== "role");
const served = (field) => field.defaultValue ?? ([...field.options].find((each) => each.defaultSelected) ?? field.options[0]).value;
const saved = new Map(fields.map((field) => [field, served(field)]));
const changed = () => fields.filter((field) => field.value !== saved.get(field));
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

if (player) form.addEventListener("input", showPeople);

/** Only what was changed is sent, so that a default is not written down as a choice. */
async function save() {
  const sent = changed().map((field) => [field, field.value]);
  const changes = Object.fromEntries(sent.map(([field]) => [field.name, read(field) || null]));
  const answer = form.reportValidity() && (await post("setup", { changes }));
  if (answer) for (const [field, value] of sent) saved.set(field, value);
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

addEventListener("beforeunload", (event) => changed().length && event.preventDefault());
