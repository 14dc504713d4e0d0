const PAGE = 100;
const cell = (paper, column) => paper.cells[data.columns.indexOf(column)] ?? "";
const choices = {};
let matching = [];
let shown = 0;

const lines = (value) => String(value ?? "").split("\n").map((line) => element("div", {}, line));
const headerRow = (names) => element("tr", {}, ...names.map((name) => element("th", {}, name)));

function detailRow(paper) {
  const facts = element("dl", {});
  const add = (name, value) => facts.append(element("dt", {}, name), element("dd", {}, value));
  for (const column of data.columns) {
    const text = String(cell(paper, column));
    if (!text || column === "Dropped" || data.brief.includes(column)) continue;
    const isLink = /^https?:\/\/\S+$/.test(text);
    add(column, isLink ? element("a", { href: text, rel: "noreferrer" }, text) : element("div", {}, ...lines(text)));
  }
  for (const item of paper.dropped) add("Dropped", `${item.value} (${item.field}: ${item.reason})`);
  const text = element("div", {},
    element("p", { className: "abstract" }, ...marked(paper.pieces)),
    legendOf(paper.pieces));
  const body = element("div", { className: "detail-body" }, text, facts);
  return element("tr", { className: "detail" }, element("td", { colSpan: data.brief.length }, body));
}

function paperRow(paper) {
  const cells = data.brief.map((column) =>
    element("td", { className: paper.doubtful.includes(column) ? "doubtful" : "" }, ...lines(cell(paper, column))));
  const badge = (text, kind) => cells[0].append(element("span", { className: `badge ${kind}` }, text));
  if (paper.isNew) badge("new", "new");
  if (cell(paper, "Edited")) badge(`edited: ${cell(paper, "Edited")}`, "edited");
  if (!["ok", ""].includes(cell(paper, "Status"))) badge(cell(paper, "Status"), paper.status);
  if (["benchmark", "analysis"].includes(cell(paper, "Kind"))) badge(`${cell(paper, "Kind")} paper`, "");
  const row = element("tr", { className: "paper", tabIndex: 0, ariaExpanded: "false" }, ...cells);
  row.onclick = () => {
    const isOpen = row.ariaExpanded === "true";
    if (isOpen) row.nextSibling.remove();
    else row.after(detailRow(paper));
    row.ariaExpanded = String(!isOpen);
  };
  row.onkeydown = (event) => event.key === "Enter" && row.click();
  return row;
}

function showMore() {
  $("#paper-table tbody").append(...matching.slice(shown, shown + PAGE).map(paperRow));
  shown += PAGE;
  $("#more").hidden = shown >= matching.length;
}

function filter() {
  const words = $("#search").value.toLowerCase().split(/\s+/);
  const chosen = Object.values(choices).filter(({ select }) => select.value);
  const onlyNew = $("#only-new").checked;
  const onlyDoubtful = $("#only-doubtful").checked;
  matching = data.papers.filter((paper) =>
    words.every((word) => paper.text.includes(word))
    && chosen.every(({ select, valuesOf }) => valuesOf(paper).includes(select.value))
    && (paper.isNew || !onlyNew)
    && (paper.doubtful.length || !onlyDoubtful));
  $("#count").textContent = `${matching.length.toLocaleString("en")} of ${count(data.papers.length, "paper")}`;
  $("#paper-table tbody").replaceChildren();
  shown = 0;
  showMore();
}

function addChoice(name, valuesOf, values) {
  values ??= [...new Set(data.papers.flatMap(valuesOf))].filter(Boolean).sort();
  const select = element("select", { id: name, ariaLabel: name, onchange: filter });
  select.append(new Option(`Any ${name}`, ""));
  for (const value of values) select.append(new Option(value, value));
  select.hidden = values.length < 2;
  choices[name] = { select, valuesOf };
  $("#choices").append(select);
}

function show(view) {
  for (const button of document.querySelectorAll("nav button")) {
    button.ariaPressed = String(button.dataset.view === view);
    $(`#${button.dataset.view}`).hidden = button.dataset.view !== view;
  }
  if (view === "results" && !$("#result-table th")) drawResults();
  if (view === "matrix" && !$("#matrix-table th")) drawMatrix();
}

function drawChart() {
  for (const [name, papers] of data.benchmarks.slice(0, data.bars)) {
    const bar = element("i", {});
    bar.style.width = `${(90 * papers) / data.benchmarks[0][1]}%`;
    const onclick = () => {
      $("#search").value = "";
      choices.benchmark.select.value = name;
      filter();
      show("papers");
    };
    $("#chart").append(element("button", { className: "bar", onclick },
      element("span", {}, name), element("span", {}, bar, String(papers))));
  }
}

function drawResults() {
  const { columns, rows, note } = data.results;
  const doubtful = new Set(rows.filter((_, index) => data.results.doubtful[index]));
  const texts = rows.map((row) => row.join(" ").toLowerCase());
  const resultRow = (row) => element("tr", { className: doubtful.has(row) ? "doubtful" : "" }, ...row.map((value) => element("td", {}, ...lines(value))));
  const draw = (most) => {
    const words = $("#result-search").value.toLowerCase().split(/\s+/);
    const found = rows.filter((_, index) => words.every((word) => texts[index].includes(word)));
    $("#result-table tbody").replaceChildren(...found.slice(0, most).map(resultRow));
    $("#result-count").textContent = `${found.length.toLocaleString("en")} of ${count(rows.length, "figure")}`;
    $("#more-results").hidden = most >= found.length;
    $("#more-results").onclick = () => draw(most + PAGE);
  };
  $("#result-note").textContent = note;
  $("#result-table thead").append(headerRow(columns));
  $("#result-search").oninput = () => draw(PAGE);
  draw(PAGE);
}

function drawMatrix() {
  $("#matrix-note").textContent = data.matrix.note;
  $("#matrix-table thead").append(headerRow(data.matrix.columns.slice(0, -1)));
  for (const row of data.matrix.rows) {
    const cells = row.slice(0, -1).map((value, index) =>
      element("td", { className: value && index ? "filled" : "" }, ...lines(value)));
    $("#matrix-table tbody").append(element("tr", { title: row.at(-1) }, ...cells));
  }
}

function summarise() {
  const papers = (test) => data.papers.filter(test).length;
  const fresh = papers((paper) => paper.isNew);
  const parts = [count(data.papers.length, "paper")];
  if (data.matrix) parts.push(count(data.benchmarks.length, "benchmark"));
  for (const status of ["failed", "pending", "no_abstract"]) {
    const number = papers((paper) => paper.status === status);
    if (number) parts.push(`${number} ${status.replace("no_", "with no ")}`);
  }
  if (fresh) parts.push(`${fresh} new on ${cell(data.papers.find((paper) => paper.isNew), "Added")}`);
  $("#summary").textContent = parts.join(" · ");
  $("#doubtful-label").hidden = !papers((paper) => paper.doubtful.length);
  $("#new-label").hidden = !fresh;
  $("#new-label span").textContent = `Only the ${fresh} new`;
}

for (const paper of data.papers) {
  const abstract = paper.pieces.map((piece) => (typeof piece === "string" ? piece : piece[0])).join("");
  paper.text = `${paper.cells.join(" ")} ${abstract}`.toLowerCase();
}
addChoice("benchmark", (paper) => paper.benchmarks, data.benchmarks.map(([name]) => name));
addChoice("kind", (paper) => [cell(paper, "Kind")]);
addChoice("collection", (paper) => [cell(paper, "Collection")]);
addChoice("status", (paper) => [paper.status]);
for (const button of document.querySelectorAll("nav button")) {
  button.onclick = () => show(button.dataset.view);
  button.hidden = !data.matrix && button.dataset.view !== "papers";
}
$("#paper-table thead").append(headerRow(data.brief));
$("#search").oninput = $("#only-new").onchange = $("#only-doubtful").onchange = filter;
$("#more").onclick = showMore;
summarise();
drawChart();
filter();
