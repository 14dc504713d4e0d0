// Papers, figures and benchmarks, each as a link with the same marks in every view.

const byKey = (items, key) => new Map(items.map((item) => [item[key], item]));
const papers = byKey(data.papers, "id");
const figures = byKey(data.figures, "id");
const benchmarks = byKey(data.benchmarks, "name");

for (const paper of data.papers) Object.assign(paper, { figures: [], on: [] });
for (const figure of data.figures) papers.get(figure.paper).figures.push(figure);
for (const benchmark of data.benchmarks) {
  for (const user of benchmark.users) papers.get(user.paper).on.push(benchmark.name);
}

const columnPlace = (key) => data.columns.findIndex((column) => column.key === key);
const yearOf = (paper) => paper.cells[columnPlace("year")];
const lines = (value) => String(value ?? "").split("\n");
const block = (...children) => element("div", {}, ...children);

function marks({ doubt, isEdited, isNew }) {
  const mark = (kind, text, title) => element("span", { className: `badge ${kind}`, title, role: "img", ariaLabel: title }, text);
  return [
    doubt && mark("doubtful", "?", `In doubt: ${doubt}`),
    isEdited && mark("edited", "edited", "Edited by a person"),
    isNew && mark("new", "new", "From the latest run that added papers"),
  ].filter(Boolean);
}

const openingAddress = (paper, figure) => address({ paper: paper.id, figure: figure?.id });

function figureLink(figure, text = figure.text) {
  const href = openingAddress(papers.get(figure.paper), figure);
  const link = element("a", { href, className: figure.doubt ? "doubtful" : "" }, text);
  return element("span", { className: "number" }, link, ...marks(figure));
}

function paperLink(paper, text = paper.label || paper.title) {
  const link = element("a", { href: openingAddress(paper) }, text || paper.id);
  const title = paper.title && paper.title !== text ? [element("small", { title: paper.title }, paper.title)] : [];
  return element("div", { className: "name" }, link, ...marks({ isNew: paper.isNew }), ...title);
}

const benchmarkLink = (name, more) => element("a", { href: viewAddress("benchmarks", { benchmark: name, ...more }) }, name);

// What a paper has on a benchmark: its one figure, or a tick.
function userLink(user) {
  const text = lines(user.text).join("; ");
  const figure = figures.get(user.figure);
  if (figure) return block(figureLink(figure), element("small", {}, text.replace(figure.text, "")));
  return element("a", { href: openingAddress(papers.get(user.paper)) }, text);
}
