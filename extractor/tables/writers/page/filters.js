// One set of filters for all views. Those with the same name are alternatives.

const itemsOf = (cell) => String(cell ?? "").split(/[;\n]/).map((item) => item.trim()).filter(Boolean);
const squeezed = (text) => text.replace(/[\s_–-]/g, "");
const spellingsOf = (name) => [name, ...(benchmarks.get(name)?.spellings ?? [])].flatMap((text) => [text, squeezed(text)]);
const isInDoubt = (paper) => Object.keys(paper.doubts).length > 0;

// A filter gives the values of a paper, or of a figure, or of both.
const FILTERS = new Map([
  ["Benchmark", { ofPaper: (paper) => paper.on, ofFigure: (figure) => figure.on }],
  ["Marked", {
    ofPaper: (paper) => [isInDoubt(paper) && "in doubt", paper.edited.length && "edited", paper.isNew && "new"].filter(Boolean),
    ofFigure: (figure) => [figure.doubt && "in doubt", figure.isEdited && "edited", papers.get(figure.paper).isNew && "new"],
  }],
]);

function addFilter(header, filter) {
  if (FILTERS.has(header)) addFilter(`${header} (column)`, filter);
  else FILTERS.set(header, filter);
}

data.columns.forEach(({ key, header, isFilter }, place) => {
  const ofPaper = key === "status" ? (paper) => [paper.status] : (paper) => itemsOf(paper.cells[place]);
  if (isFilter) addFilter(header, { ofPaper });
});
data.figureColumns?.forEach(({ header, isFilter }, place) => {
  const ofFigure = (figure) => itemsOf(figure.cells[place]);
  if (isFilter) addFilter(header, { ofFigure, ofPaper: (paper) => paper.figures.flatMap(ofFigure) });
});

const chosenValues = (name) => state().getAll(`is:${name}`);

function figureText(figure) {
  const paper = papers.get(figure.paper);
  return figure.searched ??= [paper.label, paper.title, figure.text, ...figure.cells, ...figure.on.flatMap(spellingsOf)].join(" ");
}

function paperText(paper) {
  const isSearched = ({ key, isListed }) => isListed || ["id", "authors", "venue"].includes(key);
  return paper.searched ??= [
    paper.label,
    ...paper.cells.filter((_, place) => isSearched(data.columns[place])),
    ...paper.on.flatMap(spellingsOf),
    paper.pieces.map((piece) => [piece].flat()[0]).join(""),
  ].join(" ");
}

// A word matches where one starts. In capitals, it is a name: MATH is not "mathematical".
function wordPattern(word) {
  const start = /^\w/.test(word) ? "(?<![A-Za-z0-9])" : "";
  const pattern = start + word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/[x×]/g, "[x×]").replaceAll("²", "(?:²|\\^2)");
  const exact = new RegExp(pattern);
  const isAName = /^[A-Z]{2,}$/.test(word) && data.papers.some((paper) => exact.test(paperText(paper)));
  return isAName ? exact : new RegExp(pattern, "i");
}

function currentFilters(search = state().get("search") ?? "") {
  const patterns = search.split(/\s+/).filter(Boolean).map(wordPattern);
  const chosen = [...FILTERS].map(([name, filter]) => ({ ...filter, wanted: chosenValues(name) })).filter(({ wanted }) => wanted.length);
  const passes = (kind, item) => chosen.every((filter) => filter[kind]?.(item).some((value) => filter.wanted.includes(value)) ?? true);
  const allowed = new Set(data.papers.filter((paper) => passes("ofPaper", paper)).map((paper) => paper.id));
  const isFound = (...texts) => patterns.every((pattern) => texts.some((text) => pattern.test(text)));
  const allows = (figure) => allowed.has(figure.paper) && passes("ofFigure", figure);
  const hasFigure = (figure) => allows(figure) && (!patterns.length || isFound(figureText(figure)));
  const hasPaper = (paper) =>
    allowed.has(paper.id) && (!patterns.length || isFound(paperText(paper)) || paper.figures.some(hasFigure));
  return { allows, isFound, hasFigure, hasPaper };
}

function valueCounts(name) {
  const counts = new Map();
  for (const paper of data.papers) {
    for (const value of new Set(FILTERS.get(name).ofPaper(paper))) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return [...counts].sort(([one], [other]) => COLLATOR.compare(one, other));
}

function offerValues() {
  const name = $("#filter-name").value;
  const options = name ? valueCounts(name).map(([value, number]) => new Option(`${value} (${number})`, value)) : [];
  $("#filter-value").replaceChildren(...options);
  $("#filter-value").hidden = $("#add-filter").hidden = !name;
}

function setUpFilters() {
  const offered = [...FILTERS].filter(([, filter]) => data.papers.some((paper) => filter.ofPaper(paper).length));
  $("#filter-name").append(new Option("Filter by…", ""), ...offered.map(([name]) => new Option(name, name)));
  $("#filter-name").onchange = offerValues;
  $("#search").oninput = () => amend({ search: $("#search").value });
  $("#filters").onsubmit = (event) => {
    event.preventDefault();
    const name = $("#filter-name").value;
    if (!name || document.activeElement === $("#search")) return;
    const values = new Set([...chosenValues(name), $("#filter-value").value]);
    $("#filter-name").value = "";
    $("#filter-name").focus();
    offerValues();
    go(address({ [`is:${name}`]: [...values] }));
  };
}

function drawFilters() {
  const search = state().get("search") ?? "";
  if ($("#search").value !== search) $("#search").value = search;
  const chip = (text, changes) => element("a", { className: "chip", href: address(changes), ariaLabel: `Remove the filter ${text}` }, text);
  const chips = [...FILTERS.keys()].flatMap((name) => chosenValues(name).map((value) =>
    chip(`${name}: ${value}`, { [`is:${name}`]: chosenValues(name).filter((other) => other !== value) })));
  $("#chips").replaceChildren(...(search ? [chip(`Search: ${search}`, { search: null })] : []), ...chips);
}
