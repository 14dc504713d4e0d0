// Places in the abstract, and what selected words can be used for.
const abstract = $("#abstract");
let uses = [];

// The server counts code points, and JavaScript counts UTF-16 units.
const codePoints = (units) => [...abstract.textContent.slice(0, units)].length;
const units = (points) => [...abstract.textContent].slice(0, points).join("").length;

function rangeAt(start, end) {
  const range = new Range();
  const walker = document.createTreeWalker(abstract, NodeFilter.SHOW_TEXT);
  for (let passed = 0, node; (node = walker.nextNode()); passed += node.length) {
    if (passed <= start) range.setStart(node, Math.min(start - passed, node.length));
    if (passed < end) range.setEnd(node, Math.min(end - passed, node.length));
  }
  return range;
}

function pointOut(value) {
  CSS.highlights?.clear();
  if (!value?.sentence) return;
  const words = rangeAt(...value.evidence.map(units));
  CSS.highlights?.set("sentence", new Highlight(rangeAt(...value.sentence.map(units))));
  CSS.highlights?.set("words", new Highlight(words));
  const box = words.getBoundingClientRect();
  const frame = abstract.getBoundingClientRect();
  if (box.top < frame.top || box.bottom > frame.bottom - 40) abstract.scrollTop += box.top - frame.top - frame.height / 2;
}

// Widened to whole words, so that a careless drag still takes the right ones.
function selected() {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.containsNode(abstract, true)) return null;
  const range = selection.getRangeAt(0);
  if (!abstract.contains(range.startContainer)) return null;
  const before = new Range();
  before.setStart(abstract, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const text = abstract.textContent;
  let start = before.toString().length;
  let end = Math.min(start + range.toString().length, text.length);
  const isSplit = (place) => place > 0 && /^[A-Za-z0-9À-ɏ]{2}$/.test(text.slice(place - 1, place + 1));
  while (start < end && /[\s,;(]/.test(text[start])) start++;
  while (start < end && /[\s,;.:]/.test(text[end - 1])) end--;
  while (isSplit(start)) start--;
  while (isSplit(end)) end++;
  return start < end ? { text: text.slice(start, end), start: codePoints(start), end: codePoints(end) } : null;
}

function withWords(field, words) {
  return typing(field.key, field.isList ? asList([...namesIn(field.text), words]) : words);
}

function usesForARow(row, text, before) {
  const listed = paper.fields.find((field) => field.key === BENCHMARKS);
  const isListed = paper.benchmarks.includes(text);
  const tie = [typing(BENCHMARKS, asList([text]), row), ...(isListed ? [] : [withWords(listed, text)])];
  const benchmark = [`Benchmark of ${row.figure}`, tie];
  const metric = [`Metric of ${row.figure}`, [typing("fields.metric", text, row)]];
  const isGain = cellOf(row, "type").text.startsWith("gain");
  const baseline = isGain ? [[`Baseline of ${row.figure}`, [typing("fields.baseline", text, row)]]] : [];
  const setting = cellOf(row, "fields.setting") ? [[`Setting of ${row.figure}`, [typing("fields.setting", text, row)]]] : [];
  const follows = (words) => new RegExp(`\\b(${words})( the)? $`, "i").test(before);
  if (isGain && follows("than|over|vs\\.?|against|compared (to|with)|outperform\\w*")) return [...baseline, benchmark, metric, ...setting];
  if (follows("with|using|under")) return [...setting, benchmark, metric, ...baseline];
  const mayBeAMetric = text === text.toLowerCase() || /[\d%] $/.test(before);
  const likeliest = mayBeAMetric && !isListed && !follows("on") ? [metric, benchmark] : [benchmark, metric];
  return [...likeliest, ...baseline, ...setting];
}

// The likeliest comes first, as Enter takes that.
function usesOf({ text, start, end }) {
  const fields = paper.fields.filter((field) => field.takesWords);
  fields.sort((one, other) => (other.path === current) - (one.path === current));
  const found = fields.map((field) => [`${field.isList ? "Add to " : ""}${field.header}`, [withWords(field, text)]]);
  const row = paper.rows.find((each) => each.path === current && each.isResult);
  if (row) found.unshift(...usesForARow(row, text, [...abstract.textContent].slice(0, start).join("")));
  const add = ["Add as a figure", [{ kind: "add", start, end }]];
  if (paper.hasFigures && /(^|[^\w-])\d/.test(text)) found.unshift(add);
  else if (paper.hasFigures && /\d/.test(text)) found.push(add);
  return found;
}

function use(number) {
  if (!uses[number]) return;
  const actions = uses[number][1];
  getSelection().removeAllRanges();
  drawUses();
  change(actions);
}

function drawUses() {
  const words = paper && selected();
  uses = words ? usesOf(words) : [];
  const buttons = uses.map(([name], number) => {
    const key = element("kbd", {}, String(number + 1));
    const properties = { className: number ? "" : "main", onclick: () => use(number) };
    // Pressing a button must not clear the selection that it is about.
    properties.onmousedown = (event) => event.preventDefault();
    return element("button", properties, `${name} `, ...(number < 9 ? [key] : []));
  });
  const quoted = words ? [element("b", {}, `“${words.text.slice(0, 50)}”`)] : [];
  $("#uses").replaceChildren(...quoted, ...buttons);
  $("#uses").hidden = !uses.length;
  $("#usual").hidden = Boolean(uses.length);
}

document.addEventListener("selectionchange", drawUses);
