// The paper that is open, with the evidence for one of its figures at the top.

const figureInWords = (figure) => data.figureColumns
  .map(({ header }, place) => [header, figure.cells[place]])
  .filter(([, cell]) => !isEmpty(cell))
  .map(([header, cell]) => `${header}: ${cell}`)
  .join(" · ");

function evidenceFor(paper, figure) {
  if (figure.sentence) {
    const [before, number, after] = figure.sentence;
    return element("blockquote", { className: "abstract" }, ...marked([before, ...(number ? [[number, "figure"]] : []), after]));
  }
  const [grid, row, column] = figure.cell ?? [];
  if (paper.grids[grid]) return gridView(paper.grids[grid], row, column);
  return element("p", { className: "note" }, figure.source ? `From ${figure.source}.` : "A person added this figure.");
}

function figureCard(paper, figure) {
  const heading = element("h3", {}, figure.text, ...marks(figure), " ", element("span", { className: "note" }, figureInWords(figure)));
  const doubt = figure.doubt ? [element("p", { className: "doubtful" }, `In doubt: ${figure.doubt}.`)] : [];
  return element("section", { className: "card evidence" }, heading, ...doubt, evidenceFor(paper, figure));
}

function factsOf(paper) {
  const facts = element("dl", {});
  const add = (name, ...content) => facts.append(element("dt", {}, name), element("dd", {}, ...content));
  data.columns.forEach((column, place) => {
    const text = String(paper.cells[place] ?? "");
    if (!text || ["id", "title", "dropped"].includes(column.key) || (column.key === "status" && text === "ok")) return;
    if (/^https?:\/\/\S+$/.test(text)) add(column.header, element("a", { href: text, rel: "noreferrer" }, text));
    else add(column.header, ...paperCell(paper, place));
  });
  for (const item of paper.dropped) add("Dropped", `${item.value} (${item.reason})`);
  return facts;
}

function figuresFromTables(paper) {
  const groups = Map.groupBy(paper.figures.filter((figure) => figure.cell), (figure) => `${figure.source}: ${figure.on.join(", ")}`);
  const item = ([name, own]) => element("li", {}, name, ...own.flatMap((figure) => [" ", figureLink(figure)]));
  return groups.size ? [element("h3", {}, "Results in its tables"), element("ul", {}, ...[...groups].map(item))] : [];
}

function drawPaper() {
  const dialog = $("#paper");
  const paper = papers.get(state().get("paper"));
  if (!paper) return dialog.close();
  const figure = paper.figures.find(({ id }) => id === state().get("figure"));
  const close = () => go(address({ paper: null, figure: null }));
  dialog.oncancel = close;
  dialog.onclick = (event) => event.target === dialog && close();
  dialog.replaceChildren(element("article", {},
    element("button", { className: "close", onclick: close }, "Close"),
    element("h2", { id: "paper-title" }, paper.title || paper.id, ...marks({ isNew: paper.isNew })),
    element("p", { className: "note" }, paper.about),
    ...(figure ? [figureCard(paper, figure)] : []),
    element("p", { className: "abstract" }, ...marked(paper.pieces)),
    legendOf(paper.pieces),
    factsOf(paper),
    ...figuresFromTables(paper)));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  $("#paper .close").focus();
  bringMarkedCellIntoView(dialog);
}
