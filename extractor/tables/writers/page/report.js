// Draws whatever the address asks for.

const VIEWS = new Map([["papers", { title: "Papers", draw: papersView }]]);
if (data.notes) {
  VIEWS.set("results", { title: "Results", draw: resultsView });
  VIEWS.set("benchmarks", { title: "Benchmarks", draw: benchmarksView });
  VIEWS.set("matrix", { title: "Matrix", draw: matrixView });
}
let drawnAddress = null;

function drawView() {
  const name = VIEWS.has(state().get("view")) ? state().get("view") : "papers";
  const benchmark = benchmarks.get(state().get("benchmark"));
  const view = benchmark ? benchmarkView(benchmark, currentFilters()) : VIEWS.get(name).draw(currentFilters());
  $("nav").replaceChildren(...[...VIEWS].map(([other, { title }]) =>
    element("a", { id: `view:${other}`, href: viewAddress(other), ariaCurrent: other === name ? "page" : null }, title)));
  drawFilters();
  $("#count").textContent = view.count;
  $("#view").replaceChildren(...view.content);
  document.title = `${benchmark?.name ?? VIEWS.get(name).title} · Methods and benchmarks`;
}

// A control that is drawn anew has the id of the old one, and takes its focus.
function keepingFocus(redraw) {
  const old = document.activeElement;
  const scrolled = $("#view .rows")?.scrollLeft;
  redraw();
  if (old.isConnected) return;
  const successor = document.getElementById(old.id) ?? $("#view");
  if (old.matches(".sorter")) $("#view .rows").scrollLeft = scrolled;
  successor.focus({ preventScroll: true });
  if (old.type === "search") successor.setSelectionRange?.(old.selectionStart, old.selectionEnd);
  if (successor === $("#view")) scrollTo(0, 0);
}

// Opening a paper leaves the view beneath it as it is, with its place and its focus.
function draw() {
  const beneath = address({ paper: null, figure: null });
  if (!state().has("paper")) $("#paper").close();
  if (beneath !== drawnAddress) keepingFocus(drawView);
  drawnAddress = beneath;
  drawPaper();
}

function summary() {
  const parts = [count(data.papers.length, "paper")];
  if (data.notes) parts.push(count(data.benchmarks.length, "benchmark"), count(data.figures.length, "figure"));
  for (const [status, own] of Map.groupBy(data.papers, (paper) => paper.status)) {
    if (status !== "ok") parts.push(`${own.length.toLocaleString("en")} ${status.replace("no ", "with no ")}`);
  }
  const fresh = data.papers.filter((paper) => paper.isNew).length;
  return [...parts, ...(fresh ? [`${fresh.toLocaleString("en")} new`] : [])].join(" · ");
}

function drawForPrinting(is) {
  isPrinting = is;
  keepingFocus(drawView);
}

$("#summary").textContent = summary();
$("#key").append("Every number leads to its evidence. ", ...marks({ doubt: "the reading may be wrong" }),
  " marks a value that is in doubt. A value without it can be wrong too. An empty cell means that nothing was found. ", data.caveat);
addEventListener("hashchange", draw);
addEventListener("beforeprint", () => drawForPrinting(true));
addEventListener("afterprint", () => drawForPrinting(false));
setUpFilters();
draw();
// So that the first letter typed is answered as quickly as the others.
setTimeout(() => [data.papers.forEach(paperText), data.figures.forEach(figureText)]);
