// Drawing a paper's values. Every control sends what typing in the workbook's cell would.
const BENCHMARKS = "fields.benchmarks";
const DIRECTION = "fields.direction";
const typing = (key, text, row) => ({ kind: "type", key, text, row: row?.id ?? "" });
const cellOf = (row, key) => row.cells.find((cell) => cell.key === key);
const namesIn = (text) => text.split(";").map((name) => name.trim()).filter(Boolean);
const asList = (names) => [...new Set(names)].map((name) => `${name}; `).join("");
const line = (...children) => element("div", { className: "line" }, ...children);
const button = (text, onclick, properties) => element("button", { onclick, ...properties }, text);

function input(cell, row) {
  const options = [...new Set(["", ...cell.choices, cell.text])].map((text) => new Option(text, text));
  const control = cell.choices.length ? element("select", {}, ...options) : element("input", {});
  control.value = cell.text.replaceAll("\n", "; ");
  control.onchange = () => {
    change([typing(cell.key, control.value, row)]);
    if (cell.choices.length) control.blur();
  };
  return element("label", {}, element("span", {}, cell.header), control);
}

function card(value, ...lines) {
  const node = element("div", { className: "value" }, ...lines);
  node.dataset.path = value.path;
  node.classList.toggle("doubtful", Boolean(value.doubt));
  node.classList.toggle("conflict", Boolean(value.sides));
  node.classList.toggle("current", value.path === current);
  node.classList.toggle("checked", Boolean(value.isChecked));
  if (value.doubt) node.append(element("p", { className: "reason" }, value.doubt));
  for (const event of ["click", "focusin"]) node.addEventListener(event, () => goTo(value.path));
  return node;
}

function fieldCard(field) {
  const names = field.isList ? namesIn(field.text) : [];
  const without = (name) => change([typing(field.key, asList(names.filter((other) => other !== name)))]);
  const removers = line(...names.map((name) => button(`${name} ×`, () => without(name), { title: "Take it out" })));
  removers.classList.add("in-hand");
  return card(field, element("div", { className: "line field" }, input(field)), ...(names.length ? [removers] : []));
}

function typeButtons(row) {
  const direction = cellOf(row, DIRECTION).text;
  const now = cellOf(row, "type").text.startsWith("gain") ? direction : "score";
  const choices = { better: "gain, better", worse: "gain, worse", score: "score" };
  const choose = (choice) => change(choice === "score"
    ? [typing("type", "score", row), typing(DIRECTION, "", row)]
    : [typing("type", "gain", row), typing(DIRECTION, choice, row)]);
  const buttons = Object.entries(choices).map(([choice, text]) =>
    button(text, () => choose(choice), { ariaPressed: String(choice === now) }));
  return element("span", { className: "group" }, ...buttons);
}

function benchmarkButtons(row) {
  const tied = namesIn(cellOf(row, BENCHMARKS).text);
  const toggled = (name) => (tied.includes(name) ? tied.filter((other) => other !== name) : [...tied, name]);
  // Clicking another moves the figure there, which is the usual repair.
  const choose = (name, event) => {
    const names = event.shiftKey || tied.includes(name) ? toggled(name) : [name];
    change([typing(BENCHMARKS, asList(names), row)]);
  };
  const buttons = paper.benchmarks.map((name) => button(name, (event) => choose(name, event),
    { ariaPressed: String(tied.includes(name)), title: "With Shift: on this one too" }));
  return buttons.length ? [line(element("span", { className: "note" }, "on"), ...buttons)] : [];
}

function rowCard(row) {
  const remove = button("✕", () => change([{ kind: "remove", row: row.id }]),
    { className: "remove", title: "Remove", ariaLabel: "Remove" });
  const figure = element("span", { className: "figure-text" }, row.figure);
  if (!row.isResult) return card(row, line(figure, remove), line(...row.cells.map((cell) => input(cell, row))));
  const isScore = cellOf(row, "type").text.startsWith("score");
  const keys = ["fields.metric", ...(isScore ? [] : ["fields.baseline"]), "fields.setting"];
  const words = line(...keys.filter((key) => cellOf(row, key)).map((key) => input(cellOf(row, key), row)));
  const numbers = line(...["value", "unit", "bound"].map((key) => input(cellOf(row, `fields.${key}`), row)));
  numbers.classList.add("in-hand");
  if (row.source) {
    const source = element("span", { className: "note" }, row.source);
    return card(row, line(figure, source, remove), line(input(cellOf(row, BENCHMARKS), row)), words, numbers);
  }
  return card(row, line(figure, typeButtons(row), remove), ...benchmarkButtons(row), words, numbers);
}

function conflictCard(conflict) {
  const sides = conflict.sides.map((text, side) => button(`${side ? "Take" : "Keep"} ${text}`,
    () => change([{ kind: "settle", path: conflict.path, keeps_what_is_shown: !side }])));
  return card(conflict, line(`Two people changed ${conflict.header}.`), line(...sides));
}

// Drawing replaces every control, so it waits for the end of a click, or of typing in a box.
let isPressed = false;
let awaitsDrawing = false;
const drawIfAwaited = () => setTimeout(() => awaitsDrawing && drawValues());
document.addEventListener("pointerdown", () => (isPressed = true));
document.addEventListener("focusout", drawIfAwaited);
for (const event of ["pointerup", "pointercancel"]) {
  document.addEventListener(event, () => {
    isPressed = false;
    drawIfAwaited();
  });
}

function drawValues(isAnotherPaper = false) {
  awaitsDrawing = !isAnotherPaper && (isPressed || document.activeElement.matches("input, select"));
  if (awaitsDrawing) return;
  const gapCard = (gap) => card(gap, line(`Is a row missing? ${paper.hasFigures ? "Select its figure to add it." : ""}`));
  const figures = [...paper.rows.map(rowCard), ...paper.gaps.map(gapCard)];
  const heading = element("h3", {}, paper.hasFigures ? "Figures" : "Rows");
  $("#values").replaceChildren(...paper.conflicts.map(conflictCard), ...paper.fields.map(fieldCard),
    ...(figures.length ? [heading, ...figures] : []));
}
