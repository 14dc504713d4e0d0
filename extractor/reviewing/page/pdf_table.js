// A table from the paper's PDF, with the few decisions behind its results.
const PIXELS_A_POINT = 1.8; // at most, so that a small table does not fill the pane
let table = null; // the one in hand, as the server describes it
let picture = null;
let turnedByHand = {}; // by grid, for this paper

const rowsIn = (line) => line.rows.map((id) => paper.rows.find((row) => row.id === id)).filter(Boolean);
const nameOf = (line) => line.label || `line ${line.number + 1}`;
const percent = (share) => `${100 * share}%`;

async function showTable() {
  const { grid } = paper.tables.find(({ path }) => path === current) ?? {};
  const { id } = paper;
  if (!grid) return setTable(null);
  const key = `${id} ${grid}`;
  if (picture?.key !== key) {
    const onerror = () => {
      picture.hasFailed = true;
      drawWhenIdle(drawTable);
    };
    const src = paper.hasPictures && addressOf("/picture", { id, grid });
    picture = Object.assign(element("img", { alt: "The table in the PDF", draggable: false, onerror }), { key }, src ? { src } : { hasFailed: true });
  }
  // It stays the same way round while the person works on it.
  const isTurned = turnedByHand[grid] ?? (table?.key === key ? table.isTurned : undefined);
  const shown = await ask("/table", null, { id, grid, ...(isTurned === undefined ? {} : { is_turned: isTurned }) });
  if (picture.key === key && paper.tables.some((each) => each.path === current)) setTable({ ...shown, grid, key });
}

function setTable(shown) {
  const isAnother = shown?.key !== table?.key;
  table = shown;
  if (!isAnother) return drawWhenIdle(drawTable);
  drawTable();
  $("#table").scrollTop = 0;
}

function toggle(kind, line) {
  const { grid, isTurned } = table;
  const what = kind === "method" ? "the paper’s own" : "a column of results";
  const rows = rowsIn(line);
  if (rows.length) change(rows.flatMap((row) => removal(row)[0]), `${quoted(nameOf(line))} is not ${what}`);
  else change([{ kind: "take", grid, is_turned: isTurned, [kind]: line.number }], `${quoted(nameOf(line))} is ${what}`);
}

function markedPicture() {
  const place = (node, [top, bottom], [left, right]) => {
    Object.assign(node.style, { top: percent(top), height: percent(bottom - top), left: percent(left), width: percent(right - left) });
    return node;
  };
  const [across, down] = [table.rowEdges, table.columnEdges].map((edges) => (number) => edges.slice(number, number + 2));
  const marks = table.methods.flatMap(rowsIn).map((row) =>
    place(element("i", { className: row.doubt ? "own doubted" : "own" }), across(row.cell[1]), down(row.cell[2])));
  const bands = table.methods.map((line) => {
    const properties = { id: `method-${line.number}`, className: "band", ariaLabel: nameOf(line), ariaPressed: String(line.rows.length > 0) };
    const band = button("", () => toggle("method", line), properties);
    return table.isTurned ? place(band, [0, 1], down(line.number)) : place(band, across(line.number), [0, 1]);
  });
  const [width, height] = table.points;
  const frame = element("div", { className: "picture" }, picture, ...marks, ...bands);
  Object.assign(frame.style, { aspectRatio: width / height, maxWidth: `${width * PIXELS_A_POINT}px` });
  return element("figure", {}, element("figcaption", {}, element("b", {}, `${table.source}. `), table.caption), frame);
}

// Without the PDF.
function markedGrid() {
  const figure = gridView(table);
  const rows = figure.querySelectorAll("tr");
  for (const row of table.methods.flatMap(rowsIn)) rows[row.cell[1]].cells[row.cell[2]].className = row.doubt ? "own doubted" : "own";
  for (const line of table.methods) {
    const cells = table.isTurned ? [...rows].slice(table.headerRows).map((row) => row.cells[line.number]) : [rows[line.number]];
    for (const cell of cells) cell.onclick = (event) => event.detail > 1 || toggle("method", line);
    Object.assign(cells[0], { id: `method-${line.number}`, tabIndex: 0, onkeydown: (event) => event.key === " " && toggle("method", line) });
  }
  return figure;
}

function measureLine(line) {
  const rows = rowsIn(line);
  const tick = element("input", { id: `measure-${line.number}`, type: "checkbox", checked: rows.length > 0, onchange: () => toggle("measure", line) });
  const boxFor = (key) => {
    const { header } = cellOf(rows[0], key);
    const texts = new Set(rows.map((row) => cellOf(row, key).text));
    const save = (text) => change(
      rows.map((row) => typing(key, key === BENCHMARKS ? `${text};` : text, row)),
      `${header} of ${quoted(nameOf(line))} is now ${quoted(text)}`);
    return box(header, texts.size > 1 ? "" : [...texts][0], save, { placeholder: texts.size > 1 ? "several" : "" });
  };
  const boxes = rows.length ? [BENCHMARKS, "fields.metric"].map(boxFor) : [];
  return element("div", { className: "line measure" }, element("label", {}, tick, nameOf(line)), ...boxes);
}

// A part of a setting that only some of a row's cells have comes from their columns, and stays.
function methodLine(line) {
  const rows = rowsIn(line);
  const partsOf = (row) => cellOf(row, "fields.setting").text.split(", ").filter(Boolean);
  const shared = partsOf(rows[0]).filter((part) => rows.every((row) => partsOf(row).includes(part)));
  const replaced = (row, text) => [text, ...partsOf(row).filter((part) => !shared.includes(part))].filter(Boolean).join(", ");
  const save = (text) => change(
    rows.map((row) => typing("fields.setting", replaced(row, text), row)),
    `Setting of ${quoted(nameOf(line))} is now ${quoted(text)}`);
  return element("div", { className: "line method" }, element("span", {}, nameOf(line)), box("Setting", shared.join(", "), save));
}

function drawTable() {
  $("#table").hidden = !table;
  abstract.hidden = $("#legend").hidden = Boolean(table);
  if (!table) return $("#table").replaceChildren();
  const [own, other] = table.isTurned ? ["column", "row"] : ["row", "column"];
  const { grid, isTurned } = table;
  const turn = () => {
    const rows = table.methods.flatMap(rowsIn);
    turnedByHand[grid] = !isTurned;
    if (rows.length) change(rows.flatMap((row) => removal(row)[0]), `The results that were read by ${own}s are dropped`);
    else inTurn(showTable);
  };
  const taken = table.methods.filter((line) => rowsIn(line).length);
  $("#table").replaceChildren(
    picture.hasFailed ? markedGrid() : markedPicture(),
    line(element("span", { className: "note" }, `Click a ${own} to take it as the paper’s own, or to drop it.`),
      button(`The methods are in ${other}s`, turn, { id: "turn" })),
    element("h3", {}, `What each ${other} holds`),
    ...table.measures.map(measureLine),
    ...(taken.length ? [element("h3", {}, `The paper’s own ${own}s`), ...taken.map(methodLine)] : []));
}
