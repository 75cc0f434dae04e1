// The room plan: a label for each direction's field, in the tray until it is placed.
import { $, $$ } from "./page.js";

export function setUpPlan() {
  const [plan, tray] = [$("#plan"), $("#tray")];
  let chosen = null;

  function set(field, degrees) {
    field.value = degrees === "" ? "" : 180 - ((((180 - degrees) % 360) + 360) % 360);
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** The direction of a pointer from the child's seat, positive to the left; null outside the plan. */
  function direction({ clientX, clientY }) {
    const { left, top, width } = plan.getBoundingClientRect();
    const [x, y] = [(clientX - left) / width - 0.5, (clientY - top) / width - 0.5];
    return Math.max(Math.abs(x), Math.abs(y)) > 0.5 ? null : Math.round((Math.atan2(-x, -y) * 36) / Math.PI) * 5;
  }

  function choose(field, label) {
    chosen = field;
    for (const each of $$(".chip")) each.ariaPressed = each === label;
  }

  for (const field of $$("[data-ring]")) {
    const label = Object.assign(document.createElement("button"), { type: "button", className: "chip", ariaPressed: false });
    label.textContent = field.dataset.words;

    function place() {
      const home = field.value === "" ? tray : plan;
      const [angle, radius] = [(field.value * Math.PI) / 180, 45.5 * field.dataset.ring];
      const focused = document.activeElement === label;
      if (label.parentElement !== home) home.append(label);
      if (focused) label.focus();
      Object.assign(label.style, { left: `${50 - radius * Math.sin(angle)}%`, top: `${50 - radius * Math.cos(angle)}%` });
      label.title = field.value === "" ? "Not placed" : `${field.value}°. Arrow keys move it, and Delete takes it away.`;
    }

    field.addEventListener("input", place);
    label.addEventListener("click", () => choose(field, label));
    label.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: 5, ArrowRight: -5 }[event.key];
      if (step) set(field, Number(field.value) + step);
      if (event.key === "Delete" || event.key === "Backspace") set(field, "");
    });
    label.addEventListener("pointerdown", (down) => {
      const dragging = new AbortController();
      const move = (event) => {
        const far = Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > 5;
        if (far && direction(event) !== null) set(field, direction(event));
      };
      addEventListener("pointermove", move, dragging);
      for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => dragging.abort(), dragging);
    });
    place();
  }

  $("svg", plan).addEventListener("click", (event) => {
    if (chosen) set(chosen, direction(event));
    choose(null, null);
  });
}
