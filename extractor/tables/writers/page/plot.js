// A leaderboard's scores by the year of their papers.

const PLOT = { height: 260, widest: 760, left: 52, right: 16, top: 22, bottom: 26 };

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Round numbers, from at most `low` to at least `high`.
function ticks(low, high) {
  const rough = (high - low || Math.abs(high) || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: Math.max(last - first, 1) + 1 }, (_, n) => Number(((first + n) * step).toPrecision(12)));
}

function plot(lines, metric) {
  const points = lines
    .map((line) => ({ line, paper: papers.get(line.paper), score: scoreIn(line, metric), year: yearOf(papers.get(line.paper)) }))
    .filter(({ score, year }) => score !== null && Number.isInteger(year));
  if (points.length < 2) return [];
  const width = Math.min(PLOT.widest, $("#view").clientWidth - 2);
  const extent = (name) => [Math.min, Math.max].map((pick) => pick(...points.map((point) => point[name])));
  const [firstYear, lastYear] = extent("year");
  const levels = ticks(...extent("score"));
  const yearWidth = (width - PLOT.left - PLOT.right) / (lastYear - firstYear + 1);
  const x = (year) => PLOT.left + (year - firstYear + 0.5) * yearWidth;
  const y = (score) => PLOT.top + ((levels.at(-1) - score) / (levels.at(-1) - levels[0])) * (PLOT.height - PLOT.top - PLOT.bottom);

  const axes = levels.flatMap((level) => [
    shape("line", { x1: PLOT.left, x2: width - PLOT.right, y1: y(level), y2: y(level) }),
    shape("text", { x: PLOT.left - 8, y: y(level) + 4, "text-anchor": "end" }, String(level)),
  ]);
  for (let year = firstYear; year <= lastYear; year += Math.ceil(44 / yearWidth)) {
    axes.push(shape("text", { x: x(year), y: PLOT.height - 6, "text-anchor": "middle" }, String(year)));
  }
  // The table has the same links, so the keyboard need not stop at each dot.
  const dots = points.map(({ line, paper, score, year }) => {
    const figure = figureIn(line, metric);
    const dot = shape("circle", { cx: x(year), cy: y(score), r: 5, class: figure.doubt ? "doubtful" : "" });
    const title = shape("title", {}, [paper.label, line.setting, score].filter(Boolean).join(", "));
    return shape("a", { href: openingAddress(paper, figure), tabindex: -1 }, title, dot);
  });
  const names = [...Map.groupBy(points, ({ year }) => year).values()]
    .filter(([best]) => best.paper.label.length * 6.5 < yearWidth)
    .map(([best]) => shape("text", { x: x(best.year), y: y(best.score) - 9, "text-anchor": "middle", class: "name" }, best.paper.label));
  const picture = shape("svg", { viewBox: `0 0 ${width} ${PLOT.height}`, width, class: "card plot" }, ...axes, ...dots, ...names);
  return [element("figure", {}, element("h3", {}, `By year: ${metric.header}`), picture)];
}
