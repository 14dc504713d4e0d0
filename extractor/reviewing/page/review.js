// Moving through the papers, and talking to the server.
const token = new URLSearchParams(location.search).get("token");
const left = new Map(data.papers); // how many values are open, by paper, in the order of the review
const ids = [...left.keys()];
let paper = null;
let current = null; // the path of the selected value
let underWay = Promise.resolve();
let failedAt = -Infinity;
const TIME_TO_NOTICE = 800; // milliseconds
const changedAt = []; // for each change that can be undone, the value that was selected

function say(text, isError = false) {
  Object.assign($("#message"), { textContent: text, hidden: !text, className: isError ? "error" : "" });
}

// One after the other, so that a quick second key acts on what the first one led to.
// After a refusal it must not: it would confirm the value that the person meant to replace.
function inTurn(step) {
  const askedAt = performance.now();
  underWay = underWay.then(async () => {
    if (askedAt < failedAt + TIME_TO_NOTICE) return;
    try {
      say("");
      await step();
    } catch (error) {
      failedAt = performance.now();
      say(error.message, true);
      if (paper) drawValues();
    }
  });
}

async function ask(path, body, query = {}) {
  const address = `${path}?${new URLSearchParams({ ...query, token })}`;
  const reply = await fetch(address, body && { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("The review has ended, so this was not saved. Run `extractor review` again.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

const values = (of = paper) => [...of.conflicts, ...of.fields, ...of.rows, ...of.gaps];
const paths = () => values().map((value) => value.path);
const isOpen = (path) => paper.open.includes(path);

function goTo(path) {
  current = path;
  for (const node of document.querySelectorAll(".value")) {
    node.classList.toggle("current", node.dataset.path === path);
  }
  $(".current")?.scrollIntoView({ block: "nearest" });
  const value = values().find((each) => each.path === path);
  showTableOf(value);
  pointOut(value);
  drawUses();
}

function showTableOf(value) {
  const [number, row, column] = value?.cell ?? [];
  const grid = paper.grids[number];
  $("#table").replaceChildren(...(grid ? [gridView(grid, row, column)] : []));
  $("#table").hidden = !grid;
  abstract.hidden = $("#legend").hidden = Boolean(grid);
  bringMarkedCellIntoView($("#table"));
}

function draw(shown, path) {
  const isAnotherPaper = shown.id !== paper?.id;
  if (isAnotherPaper) abstract.scrollTop = $("#values").scrollTop = 0;
  paper = shown;
  left.set(paper.id, paper.open.length);
  $("#left").textContent = `${count(paper.left, "value")} left`;
  $("#place").textContent = `Paper ${ids.indexOf(paper.id) + 1} of ${ids.length}`;
  $("#undo").disabled = !paper.steps;
  $("#title").textContent = paper.title;
  const link = element("a", { href: paper.link, rel: "noreferrer", target: "_blank" }, "open");
  $("#about").replaceChildren(paper.about, ...(/^https?:\/\//.test(paper.link) ? [" · ", link] : []));
  abstract.replaceChildren(...marked(paper.pieces));
  $("#legend").replaceChildren(legendOf(paper.pieces));
  drawValues(isAnotherPaper);
  goTo(path ?? paths().find(isOpen) ?? paths()[0]);
}

const showPaper = async (id) => id && draw(await ask("/paper", null, { id }));

async function send(actions) {
  const known = new Set(paper.rows.map((row) => row.id));
  const shown = await ask("/change", { paper: paper.id, actions });
  if (shown.steps > changedAt.length) changedAt.push(current);
  const inHand = paper.rows.find((row) => row.path === current)?.id;
  const place = paths().indexOf(current);
  // A row's path changes with its type, and with the rows before it.
  const row = shown.rows.find((each) => !known.has(each.id)) ?? shown.rows.find((each) => each.id === inHand);
  const inItsPlace = values(shown)[place] ?? values(shown).at(-1);
  draw(shown, (row ?? inItsPlace)?.path);
}

const change = (actions) => inTurn(() => send(actions));

async function goOn(from = current) {
  const later = paths().slice(paths().indexOf(from) + 1).find(isOpen);
  if (later) return goTo(later);
  const place = ids.indexOf(paper.id);
  await showPaper([...ids.slice(place + 1), ...ids.slice(0, place + 1)].find((id) => left.get(id)));
  if (!paper.left) say("Nothing is left to check. Finish writes the tables.");
}

async function confirmAll(chosen) {
  const from = current;
  const unchecked = chosen.filter((value) => !value.isChecked);
  const actions = unchecked.map(({ path, sides }) =>
    (sides ? { kind: "settle", path, keeps_what_is_shown: true } : { kind: "confirm", path }));
  if (actions.length) await send(actions);
  await goOn(from);
}

const step = (by) => goTo(paths()[paths().indexOf(current) + by] ?? current);
const turn = (by) => showPaper(ids[ids.indexOf(paper.id) + by]);
const confirmValue = () => confirmAll(values().filter((value) => value.path === current));
const confirmPaper = () => confirmAll(values().filter((value) => !value.sides));

async function clear() {
  const row = paper.rows.find((each) => each.path === current);
  const field = paper.fields.find((each) => each.path === current);
  if (row) await send([{ kind: "remove", row: row.id }]);
  else if (field?.text) await send([typing(field.key, "")]);
}

const undo = async () => draw(await ask("/undo", {}), changedAt.pop());

async function finish() {
  await ask("/finish", {});
  for (const part of document.querySelectorAll("main, footer, nav")) part.hidden = true;
  say("Finished. The tables are being written, and you can close this page.");
}

const BUTTONS = {
  "#confirm": confirmValue, "#confirm-paper": confirmPaper, "#skip": goOn, "#undo": undo,
  "#previous": () => turn(-1), "#next": () => turn(1), "#finish": finish,
};
const KEYS = {
  enter: confirmValue, a: confirmPaper, s: goOn, x: clear, u: undo,
  arrowup: () => step(-1), arrowdown: () => step(1), arrowleft: () => turn(-1), arrowright: () => turn(1),
};

for (const [selector, act] of Object.entries(BUTTONS)) $(selector).onclick = () => inTurn(() => act());
// After a click, Enter must confirm the value and not press that button again.
document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.target.matches("input, select")) {
    if (key === "enter" || key === "escape") event.target.blur();
    return;
  }
  const pressesAButton = key === "enter" && event.target.matches("button, a");
  if (event.ctrlKey || event.metaKey || event.altKey || pressesAButton) return;
  if (uses.length && /^([1-9]|enter)$/.test(key)) use(key === "enter" ? 0 : key - 1);
  else if (KEYS[key] && !event.repeat) inTurn(() => KEYS[key]());
  else return;
  event.preventDefault();
});
inTurn(() => showPaper(ids.find((id) => left.get(id)) ?? ids[0]));
