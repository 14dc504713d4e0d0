// Boxes and buttons. A box saves when it is left, and Escape puts back what it held.
const line = (...children) => element("div", { className: "line" }, ...children);
const button = (text, onclick, properties) => element("button", { onclick, ...properties }, text);
const isTyping = () => document.activeElement.matches("input:not([type=checkbox]), textarea, select");
let isPressed = false;
let usesKeys = false;

function box(header, text, save, { choices = [], isLong = false, placeholder = "" } = {}) {
  const options = [...new Set(["", ...choices, text])].map((choice) => new Option(choice, choice));
  const control = choices.length
    ? element("select", {}, ...options)
    : element(isLong ? "textarea" : "input", { rows: 1, placeholder });
  let saved = (control.value = text);
  control.onblur = () => {
    if (control.value === saved || !document.hasFocus()) return;
    saved = control.value;
    save(saved);
  };
  control.onchange = () => choices.length && !usesKeys && control.blur();
  control.onkeydown = (event) => {
    if (!["Enter", "Escape"].includes(event.key) || event.isComposing) return;
    if (event.key === "Escape") control.value = saved;
    event.preventDefault();
    event.stopPropagation();
    control.blur();
  };
  return element("label", {}, element("span", {}, header), control);
}

// Drawing replaces every control, so it waits for the end of a click, or of typing in a box.
const awaited = new Set();

function drawWhenIdle(drawing) {
  awaited.add(drawing);
  drawAwaited();
}

function drawAwaited() {
  if (isPressed || isTyping()) return;
  const [drawings, focused] = [[...awaited], document.activeElement.id];
  awaited.clear();
  for (const drawing of drawings) drawing();
  document.getElementById(focused)?.focus({ preventScroll: true });
}

document.addEventListener("keydown", () => (usesKeys = true), true);
document.addEventListener("pointerdown", () => ([isPressed, usesKeys] = [true, false]), true);
document.addEventListener("focusout", () => setTimeout(drawAwaited));
for (const name of ["pointerup", "pointercancel"]) {
  document.addEventListener(name, () => {
    isPressed = false;
    setTimeout(drawAwaited);
  });
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("button, [type=checkbox]");
  if (!control || !event.detail) return;
  // After a click, Enter must confirm the value and not press that button again.
  control.blur();
  // The second click of a double click would hit whatever has taken the first one's place.
  if (event.detail > 1 && control.closest("main")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);
