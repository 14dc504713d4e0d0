// Who reports on what, among the papers that pass the filters.

const MOST_BENCHMARKS = 20;
const FEWEST_BENCHMARKS = 8;

function matrixView(filters) {
  const used = usedBenchmarks(filters);
  const named = chosenValues("Benchmark");
  const shared = used.filter(({ users }) => users.length > 1).length;
  const chosen = used
    .toSorted((one, other) => named.includes(other.name) - named.includes(one.name))
    .slice(0, Math.min(MOST_BENCHMARKS, Math.max(shared, FEWEST_BENCHMARKS)))
    .map(({ name, users }) => ({ name, users: byKey(users, "paper") }));
  const pattern = (paper) => chosen.map(({ users }) => (users.has(paper.id) ? "a" : "b")).join("");
  const patterns = new Map(data.papers.map((paper) => [paper, pattern(paper)]).filter(([, text]) => text.includes("a")));
  const rows = [...patterns].sort(([, one], [, other]) => (one > other) - (one < other)).map(([paper]) => paper);
  const columns = [
    { header: "Method", className: "wide", value: (paper) => paper.label, cell: (paper) => paperLink(paper) },
    ...chosen.map(({ name, users }) => ({
      header: name === "Method" ? "Method (benchmark)" : name,
      className: "benchmark",
      besideHeader: () => [Object.assign(benchmarkLink(name), { textContent: "leaderboard", className: "beside" })],
      value: (paper) => users.get(paper.id) && leadingNumber(users.get(paper.id).text),
      cell: (paper) => users.has(paper.id) && userLink(users.get(paper.id)),
      startsDescending: true,
    })),
  ];
  const note = element("p", { className: "note" }, data.notes.matrix);
  const scope = `those on the ${chosen.length} most used of ${count(used.length, "benchmark")}`;
  return { count: `${shownOf(rows.length, data.papers.length, "paper")}: ${scope}`, content: [table(columns, rows), note] };
}
