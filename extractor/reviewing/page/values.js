// Drawing a paper's values. Every control sends what typing in the workbook's cell would.
const BENCHMARKS = "fields.benchmarks";
const DIRECTION = "fields.direction";
const typing = (key, text, row) => ({ kind: "type", key, text, row: row?.id ?? "" });
const cellOf = (row, key) => row.cells.find((cell) => cell.key === key);
const namesIn = (text) => text.split(";").map((name) => name.trim()).filter(Boolean);
const asList = (names) => [...new Set(names)].map((name) => `${name}; `).join("");
const quoted = (text) => (text ? `“${text}”` : "empty");

function input(cell, row) {
  const what = row?.figure ? `${cell.header} of ${row.figure}` : cell.header;
  const save = (text) => change([typing(cell.key, text, row)], `${what} is now ${quoted(text)}`);
  return box(cell.header, cell.text.replaceAll("\n", "; "), save, { choices: cell.choices, isLong: !row });
}

function card(value, ...lines) {
  const node = element("div", { className: "value" }, ...lines);
  node.dataset.path = value.path;
  node.classList.toggle("doubtful", Boolean(value.doubt));
  node.classList.toggle("conflict", Boolean(value.sides));
  node.classList.toggle("current", value.path === current);
  node.classList.toggle("checked", Boolean(value.isChecked));
  if (value.doubt || value.missing) node.append(element("p", { className: "reason" }, value.missing ?? value.doubt));
  for (const event of ["click", "focusin"]) node.addEventListener(event, () => value.path === current || select(value.path));
  return node;
}

function fieldCard(field) {
  const names = field.isList ? namesIn(field.text) : [];
  const without = (name) =>
    change([typing(field.key, asList(names.filter((other) => other !== name)))], `${quoted(name)} is taken out of ${field.header}`);
  const removers = line(...names.map((name) => button(`${name} ×`, () => without(name), { title: "Take it out" })));
  return card(field, element("div", { className: "line field" }, input(field)), ...(names.length > 1 ? [removers] : []));
}

function typeButtons(row) {
  const direction = cellOf(row, DIRECTION).text;
  const now = cellOf(row, "type").text.startsWith("gain") ? direction : "score";
  const choices = { better: "gain, better", worse: "gain, worse", score: "score" };
  const typings = (choice) => (choice === "score"
    ? [typing("type", "score", row), ...[DIRECTION, "fields.baseline"].filter((key) => cellOf(row, key).text).map((key) => typing(key, "", row))]
    : [typing("type", "gain", row), typing(DIRECTION, choice, row)]);
  const buttons = Object.entries(choices).map(([choice, text]) =>
    button(text, () => change(typings(choice), `${row.figure} is now a ${text}`), { ariaPressed: String(choice === now) }));
  return element("span", { className: "group" }, ...buttons);
}

function benchmarkButtons(row) {
  const tied = namesIn(cellOf(row, BENCHMARKS).text);
  const toggled = (name) => (tied.includes(name) ? tied.filter((other) => other !== name) : [...tied, name]);
  // Clicking another moves the figure there, which is the usual repair.
  const choose = (name, event) => {
    const names = event.shiftKey || tied.includes(name) ? toggled(name) : [name];
    change([typing(BENCHMARKS, asList(names), row)], `${row.figure} is now on ${names.join(", ") || "no benchmark"}`);
  };
  const buttons = paper.benchmarks.map((name) => button(name, (event) => choose(name, event),
    { ariaPressed: String(tied.includes(name)), title: "With Shift: on this one too" }));
  return buttons.length ? [line(element("span", { className: "note" }, "on"), ...buttons)] : [];
}

const removal = (row) => [[{ kind: "remove", row: row.id }], `${row.figure || "The row"} is removed`];

function rowCard(row) {
  const remove = button("✕", () => change(...removal(row)), { className: "remove", title: "Remove", ariaLabel: "Remove" });
  const figure = element("span", { className: "figure-text" }, row.figure);
  if (!row.isResult) return card(row, line(figure, remove), line(...row.cells.map((cell) => input(cell, row))));
  const isScore = cellOf(row, "type").text.startsWith("score");
  const inputs = (...names) => line(...names.map((name) => cellOf(row, `fields.${name}`)).filter(Boolean).map((cell) => input(cell, row)));
  const words = inputs("metric", ...(isScore ? [] : ["baseline"]), "setting");
  return card(row, line(figure, typeButtons(row), remove), ...benchmarkButtons(row), words, inputs("value", "high", "unit", "bound"));
}

function conflictCard(conflict) {
  const settle = (side) => inTurn(async () => {
    await send([{ kind: "settle", path: conflict.path, keeps_what_is_shown: !side }], `${conflict.header} is ${conflict.sides[side]}`);
    await goOn(null);
  });
  const sides = conflict.sides.map((text, side) => button(`${side ? "Take" : "Keep"} ${text}`, () => settle(side)));
  return card(conflict, line(`Two people changed ${conflict.header}.`), line(...sides));
}

function tableCard(table) {
  const results = table.rows.length ? count(table.rows.length, "result") : "no own results";
  return card(table, line(element("b", {}, table.source), results), element("div", { className: "note" }, table.caption));
}

function gapCard(gap) {
  if (gap.path === "table_results") return card(gap, line("No figures could be read in its tables."));
  return card(gap, line(`Is a row missing? ${paper.hasFigures ? "Select its figure to add it." : ""}`));
}

// A result from a table is checked with that table.
const looseRows = (of) => of.rows.filter((row) => !of.tables.some((table) => table.rows.includes(row.id)));

function drawValues() {
  const section = (title, cards) => (cards.length ? [element("h3", {}, title), ...cards] : []);
  $("#values").replaceChildren(
    ...paper.conflicts.map(conflictCard),
    ...paper.fields.map(fieldCard),
    ...section(paper.hasFigures ? "Figures" : "Rows", [...looseRows(paper).map(rowCard), ...paper.gaps.map(gapCard)]),
    ...section("Tables", paper.tables.map(tableCard)));
}
