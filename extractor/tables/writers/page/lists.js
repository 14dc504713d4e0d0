// The views with a row for each paper, and for each figure.

function paperCell(paper, place) {
  const { key } = data.columns[place];
  const own = (paper.figureIds[key] ?? []).map((id) => figures.get(id));
  if (isEmpty(paper.cells[place]) && !paper.doubts[key]) return [];
  const shown = lines(paper.cells[place]).map((line, number) => {
    if (own[number]) return block(figureLink(own[number], line));
    return block(number in own ? element("a", { href: openingAddress(paper) }, line) : line);
  });
  const isEdited = !own.length && paper.edited.includes(key.replace(/^fields\./, ""));
  shown.at(-1).append(...marks({ doubt: !own.some((figure) => figure?.doubt) && paper.doubts[key], isEdited }));
  return shown;
}

function papersView(filters) {
  const status = (paper) => paper.status !== "ok" && element("span", { className: "badge failed" }, paper.status);
  const title = { header: "Title", className: "wide", value: (paper) => paper.title, cell: (paper) => [paperLink(paper, paper.title), status(paper)] };
  const columns = data.columns
    .map((column, place) => ({
      ...column,
      className: column.key.startsWith("fields.reported_") ? "wide" : "",
      value: (paper) => paper.cells[place],
      cell: (paper) => paperCell(paper, place),
    }))
    .filter(({ key, isListed, value }) => isListed && key !== "title" && data.papers.some((paper) => !isEmpty(value(paper))));
  const rows = data.papers.filter(filters.hasPaper);
  return { count: shownOf(rows.length, data.papers.length, "paper"), content: [table([title, ...columns], rows, "stacked")] };
}

function resultsView(filters) {
  const paperOf = (figure) => papers.get(figure.paper);
  const linked = (figure, text) => (figure.on.length === 1 && benchmarks.has(figure.on[0])
    ? Object.assign(benchmarkLink(figure.on[0]), { textContent: text }) : text);
  const columns = [
    { header: "Method", className: "wide", value: (figure) => paperOf(figure).label, cell: (figure) => paperLink(paperOf(figure)) },
    { header: "Figure", value: (figure) => figure.size ??= leadingNumber(figure.text), cell: figureLink, startsDescending: true },
    ...data.figureColumns.map(({ key, header }, place) => ({
      header,
      value: (figure) => figure.cells[place],
      cell: key === "fields.benchmarks" ? (figure) => linked(figure, figure.cells[place]) : undefined,
    })),
    { header: "Evidence", className: "unbroken", value: (figure) => figure.source },
  ];
  const rows = data.figures.filter(filters.hasFigure);
  const note = element("p", { className: "note" }, "A gain is a difference or ratio, and a score is a level. A finding may be about other models.");
  return { count: shownOf(rows.length, data.figures.length, "figure"), content: [table(columns, rows, "stacked"), note] };
}
