// Changing, adding and removing events, and marking trials while the video plays.
import { $, $$, change, clock, confirmed, say } from "./page.js";

const correct = (remove, add, words) => change("correct", { remove, add }, words);
const eventOf = (element) => JSON.parse(element.closest("[data-event]").dataset.event);
const exactly = (seconds) => {
  const thousandths = Math.round(seconds * 1000);
  return `${Math.floor(thousandths / 60000)}:${String((thousandths % 60000) / 1000).replace(/^(\d)(?!\d)/, "0$1")}`;
};
const isStaging = (behavior) => behavior === "trial" || behavior === "prompt";

export function setUpEditor(player) {
  const [dialog, form] = [$("#editor"), $("#editor form")];
  const fields = form.elements;
  const now = () => Math.max(Math.round((player?.time ?? 0) * 100) / 100, 0);
  let original = null;
  let openedIn = "";

  function showFields() {
    const behavior = fields.what.value.split(" ")[1];
    const kind = isStaging(behavior) ? behavior : "behavior";
    for (const label of $$("[data-for]", form)) label.hidden = label.dataset.for !== kind;
  }

  function open(event) {
    original = event;
    openedIn = document.activeElement.closest(".trial")?.id ?? "";
    form.reset();
    $("#editor-title").textContent = event ? "Change an event" : "Add an event";
    fields.start.value = exactly(event?.start ?? now());
    fields.end.value = exactly(event?.end ?? now() + 1);
    if (event) {
      fields.what.value = `${isStaging(event.behavior) ? "room" : event.actor} ${event.behavior}`;
      fields.instruction.value = fields.target.value = event.target;
      fields.detail.value = event.detail;
    }
    showFields();
    dialog.show(); // Not modal, so that the video can still be moved.
    fields.what.focus();
  }

  // The button that opened it has been redrawn since, so the browser cannot give it the focus back.
  function close() {
    dialog.close();
    (document.getElementById(openedIn)?.querySelector("summary") ?? $("#add-event")).focus({ preventScroll: true });
  }

  fields.what.addEventListener("change", showFields);
  $("#add-event").addEventListener("click", () => open(null));
  $("#close-editor").addEventListener("click", close);
  dialog.addEventListener("keydown", ({ key }) => key === "Escape" && close());
  for (const button of $$("[data-now]")) button.addEventListener("click", () => (fields[button.dataset.now].value = exactly(now())));

  form.addEventListener("submit", async (submitted) => {
    submitted.preventDefault();
    const [actor, behavior] = fields.what.value.split(" ");
    const same = original?.behavior === behavior;
    const event = { actor, behavior, start: fields.start.value, end: fields.end.value, note: same ? original.note : "" };
    if (!isStaging(behavior)) Object.assign(event, { target: fields.target.value, detail: fields.detail.value });
    else if (same) event.actor = original.actor;
    // A trial that is moved is no longer the one that was watched.
    if (behavior === "trial") Object.assign(event, { target: fields.instruction.value, detail: original?.detail === "unobserved" ? "unobserved" : "" });
    if (await correct(original ? [original] : [], [event], "Saved.")) close();
  });

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-act], [data-mark]");
    if (!button || !confirmed(button)) return;
    const event = eventOf(button);
    if (button.dataset.act === "edit") return open(event);
    if (!button.dataset.act) return correct([event], [{ ...event, detail: button.dataset.mark }], "Saved.");
    const within = $$("li[data-event]", button.closest("[data-event]")).map(eventOf);
    const prompts = within.filter((each) => each.behavior === "prompt" && each.start >= event.start);
    correct([event, ...prompts], [], "Removed. U brings it back.");
  });

  if (player) setUpMarking(now);
}

function setUpMarking(now) {
  const [instruction, button] = [$("#instruction"), $("#mark-trial")];
  let begun = null;

  function begin(trial) {
    begun = trial;
    $("span", button).textContent = trial ? "End trial" : "Start trial";
    button.classList.toggle("primary", Boolean(trial));
  }

  button.addEventListener("click", async () => {
    if (!begun) {
      begin({ start: now(), prompts: [] });
      return say(`${instruction.value} started at ${clock(begun.start)}.`);
    }
    const [trial, target, end] = [begun, instruction.value, now()];
    // The next trial may be started before this one is saved.
    begin(null);
    instruction.selectedIndex = Math.min(instruction.selectedIndex + 1, instruction.length - 1);
    const window = { actor: "room", behavior: "trial", target, start: trial.start, end };
    const saved = await correct([], [window, ...trial.prompts], `${target} is saved.`);
    if (!saved && !begun) {
      begin(trial);
      instruction.value = target;
    }
  });

  $("#mark-prompt").addEventListener("click", () => {
    const prompt = { actor: "room", behavior: "prompt", start: now(), end: now() };
    if (!begun) return correct([], [prompt], `A prompt at ${clock(prompt.start)} is saved.`);
    begun.prompts.push(prompt);
    say(`A prompt at ${clock(prompt.start)}.`);
  });

  // While a trial is open, undoing takes back its last mark, and leaves the saved trials alone.
  document.addEventListener("click", (event) => {
    if (!begun || !event.target.closest("#undo")) return;
    event.stopPropagation();
    if (begun.prompts.pop()) return say("The last prompt is dropped.");
    begin(null);
    say("The trial that was started is dropped.");
  }, { capture: true });
  const allowUndo = () => begun && ($("#undo").disabled = false);
  button.addEventListener("click", allowUndo);
  document.addEventListener("redrawn", allowUndo);

  document.addEventListener("keydown", ({ key, target }) => key === "Escape" && !target.closest("dialog") && begin(null));
  addEventListener("beforeunload", (event) => begun && event.preventDefault());
}
