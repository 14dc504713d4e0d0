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
  const unclosed = () => text.slice(start, end).split("(").length - text.slice(start, end).split(")").length;
  while (start < end && /[\s,;(]/.test(text[start])) start++;
  while (start < end && (/[\s,;.:(]/.test(text[end - 1]) || (text[end - 1] === ")" && unclosed() < 0))) end--;
  if (unclosed() > 0 && text[end] === ")") end++;
  while (isSplit(start)) start--;
  while (isSplit(end)) end++;
  return start < end ? { text: text.slice(start, end), start: codePoints(start), end: codePoints(end) } : null;
}

const A_FIGURE = /^(up to |over |about )?[-+~]?\d[\d.,–-]*\s?(%|[x×]|[a-z]{1,10}|[kMG]?Hz|dB|[KMG]B)?$/;
const A_MODEL = /\d(\.\d+)?[BM]\b|-(shot|bit)\b/;
const listedIn = (text) => text.split(/,? and |, /);

// A use is its name and its actions.
function usesForAField(field, text) {
  if (!field.isList) return [[field.header, [typing(field.key, text)]]];
  const names = namesIn(field.text);
  const becoming = (list) => [typing(field.key, asList(list))];
  const found = [[`Add to ${field.header}`, becoming([...names, ...listedIn(text)])]];
  if (listedIn(text).length > 1) found.push([`Add to ${field.header} as one name`, becoming([...names, text])]);
  if (field.path !== current) return found.slice(0, 1);
  return [...found, ...names.map((old) => [`In place of ${old}`, becoming(names.map((name) => (name === old ? text : name)))])];
}

function usesForARow(row, text, before) {
  const listed = paper.fields.find((field) => field.key === BENCHMARKS);
  const unlisted = listedIn(text).filter((name) => !paper.benchmarks.includes(name));
  const listing = unlisted.length ? [typing(BENCHMARKS, asList([...namesIn(listed.text), ...unlisted]))] : [];
  const benchmark = [`Benchmark of ${row.figure}`, [typing(BENCHMARKS, asList(listedIn(text)), row), ...listing]];
  const metric = [`Metric of ${row.figure}`, [typing("fields.metric", text, row)]];
  const isGain = cellOf(row, "type").text.startsWith("gain");
  const baseline = isGain ? [[`Baseline of ${row.figure}`, [typing("fields.baseline", text, row)]]] : [];
  const setting = cellOf(row, "fields.setting") ? [[`Setting of ${row.figure}`, [typing("fields.setting", text, row)]]] : [];
  const follows = (words) => new RegExp(`\\b(${words})( the)? $`, "i").test(before);
  if (isGain && follows("than|over|vs\\.?|against|compared (to|with)|outperform\\w*")) return [...baseline, benchmark, metric, ...setting];
  if (follows("with|using|under") || A_MODEL.test(text)) return [...setting, benchmark, metric, ...baseline];
  const mayBeAMetric = text === text.toLowerCase() || /[\d%] $/.test(before);
  const likeliest = mayBeAMetric && unlisted.length && !follows("on") ? [metric, benchmark] : [benchmark, metric];
  return [...likeliest, ...baseline, ...setting];
}

// Those for the value in hand come first, as Enter takes the first. But a number is no name.
function usesOf({ text, start, end }) {
  const takesNames = (field) => ["name", "phrase"].includes(field.type);
  const field = paper.fields.find((each) => each.path === current && !each.choices.length);
  const row = paper.rows.find((each) => each.path === current && each.isResult);
  const before = [...abstract.textContent].slice(0, start).join("");
  const own = field ? usesForAField(field, text) : row ? usesForARow(row, text, before) : [];
  const others = paper.fields.filter((each) => each !== field && takesNames(each)).flatMap((each) => usesForAField(each, text));
  const add = paper.hasFigures && /\d/.test(text) ? [["Add as a figure", [{ kind: "add", start, end }]]] : [];
  const isForAGap = paper.gaps.some((gap) => gap.path === current);
  const addsFirst = isForAGap || (A_FIGURE.test(text) && (!field || takesNames(field)));
  const hasADefault = own.length > 0 || (addsFirst && add.length > 0);
  return Object.assign(addsFirst ? [...add, ...own, ...others] : [...own, ...add, ...others], { hasADefault });
}

function use(number) {
  if (!uses[number]) return;
  const [name, actions] = uses[number];
  const { text } = selected();
  getSelection().removeAllRanges();
  drawUses();
  change(actions, `${name}: ${quoted(text)}`);
}

function drawUses() {
  const words = paper && selected();
  uses = words && !abstract.hidden ? usesOf(words) : [];
  const buttons = uses.map(([name], number) => {
    const key = element("kbd", {}, String(number + 1));
    const properties = { className: number || !uses.hasADefault ? "" : "main", onclick: () => use(number) };
    // Pressing a button must not clear the selection that it is about.
    properties.onmousedown = (event) => event.preventDefault();
    return element("button", properties, `${name} `, ...(number < 9 ? [key] : []));
  });
  const shown = words ? [element("b", {}, `“${words.text.slice(0, 50)}”`)] : [];
  $("#uses").replaceChildren(...shown, ...buttons);
  $("#uses").hidden = !uses.length;
}

document.addEventListener("selectionchange", () => drawWhenIdle(drawUses));
