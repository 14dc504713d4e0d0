// A paper's own words and tables, as both the report and the review page show them.

function evidenceKind(field) {
  const kinds = ["benchmark", "baseline", "figure", "method", "task", "metric", "setting"];
  return kinds.find((kind) => field.includes(kind)) ?? field.split(".").pop().replaceAll("_", " ");
}

function highlighted(text, field) {
  const kind = evidenceKind(field);
  return element("mark", { className: kind, title: kind }, text);
}

function legendOf(pieces) {
  const kinds = new Set(pieces.filter(Array.isArray).map((piece) => evidenceKind(piece[1])));
  return element("div", { className: "legend" }, ...[...kinds].map((kind) => highlighted(kind, kind)));
}

const marked = (pieces) => pieces.map((piece) => (typeof piece === "string" ? piece : highlighted(...piece)));

// A label that spans several columns is stored in each of them.
function headerCells(labels) {
  const cells = [];
  for (const label of labels) {
    if (label && cells.at(-1)?.textContent === label) cells.at(-1).colSpan += 1;
    else cells.push(element("th", {}, label));
  }
  return cells;
}

function gridView(grid, row, column) {
  const rows = grid.cells.map((cells, number) =>
    element("tr", {}, ...(number < grid.headerRows ? headerCells(cells) : cells.map((text) => element("td", {}, text)))));
  rows[row]?.cells[column]?.classList.add("marked");
  const parts = [element("thead", {}, ...rows.slice(0, grid.headerRows)), element("tbody", {}, ...rows.slice(grid.headerRows))];
  const caption = element("figcaption", {}, element("b", {}, `${grid.source}. `), grid.caption);
  return element("figure", {}, caption, element("div", { className: "grid", tabIndex: 0 }, element("table", {}, ...parts)));
}

function bringMarkedCellIntoView(within) {
  within.querySelector(".grid .marked")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
