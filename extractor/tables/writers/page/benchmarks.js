// The list of all benchmarks, and the page of one, with its leaderboard.

const MOST_METRICS = 6;

// The most used come first. Each has only the users that pass the filters.
function usedBenchmarks(filters) {
  const shown = new Set(data.papers.filter(filters.hasPaper).map((paper) => paper.id));
  return data.benchmarks
    .map((benchmark) => ({ ...benchmark, users: benchmark.users.filter((user) => shown.has(user.paper)) }))
    .filter((benchmark) => benchmark.users.length)
    .sort((one, other) => other.users.length - one.users.length || COLLATOR.compare(one.name, other.name));
}

function benchmarksView(filters) {
  const typed = squeezed(state().get("search") ?? "").toLowerCase();
  const isNamed = ({ name }) => spellingsOf(name).some((spelling) => spelling.toLowerCase().includes(typed));
  const isLookingForOne = Boolean(typed) && data.benchmarks.some(isNamed);
  const rows = isLookingForOne ? usedBenchmarks(currentFilters("")).filter(isNamed) : usedBenchmarks(filters);
  const introducers = ({ users }) => users.filter((user) => user.hasIntroduced).map((user) => papers.get(user.paper));
  const bar = ({ users }) => element("span", { className: "bar" },
    element("i", { style: `width: ${(85 * users.length) / rows[0].users.length}%` }), String(users.length));
  const columns = [
    { header: "Benchmark", value: ({ name }) => name, cell: ({ name }) => benchmarkLink(name, isLookingForOne && { search: null }) },
    { header: "Papers", className: "wide", value: ({ users }) => users.length, cell: bar, startsDescending: true },
    { header: "Also written", value: ({ spellings }) => spellings.join("; ") },
    { header: "Introduced by", value: (row) => introducers(row)[0]?.label, cell: (row) => introducers(row).map((paper) => paperLink(paper)) },
  ];
  return { count: shownOf(rows.length, data.benchmarks.length, "benchmark"), content: [table(columns, rows, "stacked")] };
}

const scoreIn = (line, metric) => (line.scores[metric.place] ? Number(line.scores[metric.place][0]) : null);
const figureIn = (line, metric) => figures.get(line.scores[metric.place]?.[1]);

// In the order of the first metric, and where a line lacks that, of the next.
function ranked(lines, metrics) {
  const size = (line, metric) => (scoreIn(line, metric) === null ? Infinity : scoreIn(line, metric) * (metric.isLowerBetter ? 1 : -1));
  const compare = (one, other) => metrics.map((metric) => size(one, metric) - size(other, metric)).find(Boolean) ?? 0;
  const sorted = lines.filter((line) => metrics.some((metric) => figureIn(line, metric))).sort(compare);
  return state().has("all") ? sorted : [...Map.groupBy(sorted, (line) => line.paper).values()].map(([best]) => best);
}

// A search for one of a paper's settings gives that setting, and not the paper's best.
function matchingLines(benchmark, filters) {
  const comparable = (text) => text.toLowerCase().replaceAll("×", "x");
  const setting = comparable(state().get("setting") ?? "");
  const allowed = benchmark.lines.filter((line) =>
    comparable(line.setting).includes(setting) && Object.values(line.scores).some(([, id]) => filters.allows(figures.get(id))));
  return [...Map.groupBy(allowed, (line) => papers.get(line.paper))].flatMap(([paper, own]) => {
    const named = own.filter((line) => filters.isFound(line.setting, paper.label));
    return named.length ? named : own.filter((line) => filters.isFound(line.setting, paperText(paper)));
  });
}

function leaderboardControls(metrics, first) {
  const option = (metric) => new Option(metric.header, metric.header, false, metric === first);
  const change = (changes) => go(address({ sort: null, ...changes }));
  const metric = element("select", { id: "metric", onchange: () => change({ metric: metric.value }) }, ...metrics.map(option));
  const setting = element("input", { id: "setting", type: "search", placeholder: "any", value: state().get("setting") ?? "" });
  const all = element("input", { id: "all", type: "checkbox", checked: state().has("all"), onchange: () => change({ all: all.checked && "settings" }) });
  setting.oninput = (event) => event.isComposing || amend({ setting: setting.value });
  setting.addEventListener("compositionend", () => amend({ setting: setting.value }));
  const label = (...children) => element("label", {}, ...children);
  return element("div", { className: "controls" },
    label("Rank by ", metric), label("Setting ", setting), label(all, " Every setting, not only each paper’s best"));
}

function leaderboard(benchmark, filters) {
  const all = benchmark.metrics.map((metric, place) =>
    ({ ...metric, place, header: `${metric.name || "score"}\u00a0${metric.isLowerBetter ? "↓" : "↑"}` }));
  const first = all.find(({ header }) => header === state().get("metric")) ?? all[0];
  const wanted = [first, ...all.filter((metric) => metric !== first)].slice(0, MOST_METRICS);
  const rows = ranked(matchingLines(benchmark, filters), wanted);
  const metrics = wanted.filter((metric) => rows.some((line) => figureIn(line, metric)));
  const paperOf = (line) => papers.get(line.paper);
  const sources = (line) => [...new Set(metrics.map((metric) => figureIn(line, metric)?.source))].filter(Boolean).join("\n");
  const columns = [
    { header: "Method", className: "wide", value: (line) => paperOf(line).label, cell: (line) => paperLink(paperOf(line)) },
    ...metrics.map((metric) => ({
      header: metric.header,
      className: "numeric",
      value: (line) => scoreIn(line, metric),
      cell: (line) => figureIn(line, metric) && figureLink(figureIn(line, metric), line.scores[metric.place][0]),
      startsDescending: !metric.isLowerBetter,
    })),
    { header: "Setting", className: "setting", value: (line) => line.setting },
    { header: "Year", value: (line) => yearOf(paperOf(line)) },
    { header: "Evidence", className: "unbroken", value: sources },
  ];
  const note = element("p", { className: "note" }, data.notes.leaderboard);
  return { rows, content: [leaderboardControls(all, first), table(columns, rows), note, ...plot(rows, first)] };
}

function benchmarkView(benchmark, filters) {
  const section = (title, users) => (users.length ? [element("h3", {}, title), element("ul", { className: "users" },
    ...users.map((user) => element("li", {}, paperLink(papers.get(user.paper)), ...(user.figure ? [userLink(user)] : []))))] : []);
  const board = benchmark.lines.length ? leaderboard(benchmark, filters) : { rows: [], content: [] };
  const users = benchmark.users.filter((user) => filters.hasPaper(papers.get(user.paper)));
  const onTheBoard = new Set(board.rows.map((line) => line.paper));
  const spellings = benchmark.spellings.length ? `Also written ${benchmark.spellings.join("; ")}.` : "";
  return {
    count: `${shownOf(users.length, benchmark.users.length, "paper")} on it`,
    content: [
      element("h2", {}, benchmark.name),
      element("p", { className: "note" }, spellings),
      ...section("Introduced by", benchmark.users.filter((user) => user.hasIntroduced)),
      ...board.content,
      ...section(onTheBoard.size ? "Also used by" : "Used by", users.filter((user) => !onTheBoard.has(user.paper) && !user.hasIntroduced)),
    ],
  };
}
