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
  Object.assign($("#message"), { textContent: text, className: isError ? "error" : "" });
}

// One after the other, so that a quick second key acts on what the first one led to.
// After a refusal it must not: it would confirm the value that the person meant to replace.
function inTurn(step) {
  const askedAt = performance.now();
  underWay = underWay.then(async () => {
    if (askedAt < failedAt + TIME_TO_NOTICE) return;
    try {
      await step();
    } catch (error) {
      failedAt = performance.now();
      say(error.message, true);
      if (error.isStale) await showPaper(paper.id).catch(() => {});
      else if (paper) [drawValues, drawTable].forEach(drawWhenIdle);
    }
  });
}

const addressOf = (path, query) => `${path}?${new URLSearchParams({ ...query, token })}`;

async function ask(path, body, query = {}) {
  const reply = await fetch(addressOf(path, query), body && { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("The review has ended, so this was not saved. Run `extractor review` again.");
  });
  if (!reply.ok) throw Object.assign(new Error(await reply.text()), { isStale: reply.status === 409 });
  return reply.json();
}

const values = (of = paper) => [...of.conflicts, ...of.fields, ...looseRows(of), ...of.gaps, ...of.tables];
const inHand = () => values().find((value) => value.path === current);
const paths = () => values().map((value) => value.path);
const isOpen = (path) => paper.open.includes(path);

function markAsCurrent(path) {
  current = path;
  for (const node of document.querySelectorAll(".value")) {
    node.classList.toggle("current", node.dataset.path === path);
  }
  $("#clear").firstChild.textContent = inHand()?.grid ? "No own results " : "Clear ";
  if (!inHand()?.grid) setTable(null);
  pointOut(inHand());
  drawUses();
}

// By the pointer, under which nothing may move.
function select(path) {
  markAsCurrent(path);
  inTurn(showTable);
}

async function goTo(path) {
  markAsCurrent(path);
  $(".current")?.scrollIntoView({ block: "nearest" });
  await showTable();
}

function draw(shown) {
  const isAnotherPaper = shown.id !== paper?.id;
  if (isAnotherPaper && isTyping()) document.activeElement.blur();
  paper = shown;
  for (const [id, number] of [...(paper.widened ?? []), [paper.id, paper.open.length]]) left.set(id, number);
  $("#left").textContent = `${count(paper.left, "value")} left`;
  $("#place").textContent = `Paper ${ids.indexOf(paper.id) + 1} of ${ids.length}`;
  $("#undo").disabled = !paper.steps;
  $("#title").textContent = paper.title;
  const link = element("a", { href: paper.link, rel: "noreferrer", target: "_blank" }, "open");
  $("#about").replaceChildren(paper.about, ...(/^https?:\/\//.test(paper.link) ? [" · ", link] : []));
  abstract.replaceChildren(...marked(paper.pieces));
  $("#legend").replaceChildren(legendOf(paper.pieces));
  if (!isAnotherPaper) return drawWhenIdle(drawValues);
  turnedByHand = {};
  setTable(null);
  drawValues();
  abstract.scrollTop = $("#values").scrollTop = 0;
}

async function showPaper(id) {
  if (!id) return;
  draw(await ask("/paper", null, { id }));
  await goTo(paths().find(isOpen) ?? paths()[0]);
}

async function send(actions, said) {
  const known = new Set(paper.rows.map((row) => row.id));
  const shown = await ask("/change", { paper: paper.id, actions, said, version: paper.version });
  if (shown.steps > changedAt.length) changedAt.push(current);
  const [held, place] = [inHand(), paths().indexOf(current)];
  // A row's path changes with its type, and with the rows before it.
  const added = looseRows(shown).find((row) => !known.has(row.id) && !held?.grid);
  const same = values(shown).find((value) => (held?.id ? value.id === held.id : value.path === current));
  draw(shown);
  say(`${said}.${shown.widened ? " That was all for the leaderboard. The papers’ other values follow, or you can finish." : ""}`);
  if (added) return goTo(added.path);
  markAsCurrent((same ?? values()[place] ?? values().at(-1))?.path);
  await showTable();
}

// It is about the paper that was in sight, which an earlier key may since have left.
function change(actions, said) {
  const { id } = paper;
  inTurn(() => {
    if (paper.id !== id) throw new Error(`Not saved, as the page had gone on to another paper: ${said}.`);
    return send(actions, said);
  });
}

async function goOn(from = current) {
  const later = paths().slice(paths().indexOf(from) + 1).find(isOpen);
  if (later) return goTo(later);
  const place = ids.indexOf(paper.id);
  await showPaper([...ids.slice(place + 1), ...ids.slice(0, place + 1)].find((id) => left.get(id)));
  if (!paper.left) say("Nothing is left to check. Finish writes the tables.");
}

function confirmation({ path, id, sides, grid }) {
  if (sides) return { kind: "settle", path, keeps_what_is_shown: true };
  if (grid) return { kind: "confirm table", grid };
  return id ? { kind: "confirm", row: id } : { kind: "confirm", path };
}

const nameOfValue = (value) => value.source ?? value.header ?? (value.figure || "The list");

async function confirmAll(chosen, name) {
  const from = current;
  const actions = chosen.filter((value) => !value.isChecked).map(confirmation);
  if (actions.length) await send(actions, `${name} is confirmed`);
  await goOn(from);
}

const step = (by) => goTo(paths()[paths().indexOf(current) + by] ?? current);
const turn = (by) => showPaper(ids[ids.indexOf(paper.id) + by]);
const confirmValue = () => confirmAll([inHand()], nameOfValue(inHand()));
// A table is not vouched for unless it is in sight.
const confirmPaper = () =>
  confirmAll(values().filter((value) => !value.sides && Boolean(value.grid) === Boolean(inHand().grid) && (!value.grid || value === inHand())),
    inHand().grid ? inHand().source : "All that the abstract gave");

async function clear() {
  const value = inHand();
  if (value.grid) {
    await send([...value.rows.map((row) => ({ kind: "remove", row })), confirmation(value)], `${value.source} holds no own results`);
    await goOn();
  } else if (value.id) await send(...removal(value));
  else if (value.text) await send([typing(value.key, "")], `${value.header} is now empty`);
}

function edit() {
  const control = $(table ? "#table .measure input:not([type])" : ".current :is(input, textarea, select)");
  control?.focus();
  control?.select?.();
}

async function undo() {
  if (!paper.steps) return say("There is nothing to undo.");
  const shown = await ask("/undo", {});
  draw(shown);
  say(`Undone: ${shown.undone}.`);
  const path = changedAt.pop();
  turnedByHand = {};
  setTable(null);
  await goTo(paths().includes(path) ? path : paths().find(isOpen) ?? paths()[0]);
}

async function finish() {
  say("Writing the tables…");
  const { problems } = await ask("/finish", {});
  for (const part of document.querySelectorAll("main, footer, nav")) part.hidden = true;
  say(problems.length ? `Your changes are saved, but ${problems.join(" ")}` : "The tables are written, and you can close this page.", problems.length > 0);
  $("#message").style.height = "auto";
}

const BUTTONS = {
  "#confirm": confirmValue, "#confirm-paper": confirmPaper, "#skip": goOn, "#clear": clear, "#undo": undo,
  "#previous": () => turn(-1), "#next": () => turn(1), "#finish": finish,
};
const KEYS = {
  enter: confirmValue, a: confirmPaper, s: goOn, x: clear, u: undo,
  arrowup: () => step(-1), arrowdown: () => step(1), arrowleft: () => turn(-1), arrowright: () => turn(1),
};

for (const [selector, act] of Object.entries(BUTTONS)) $(selector).onclick = () => inTurn(() => act());
document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const pressesAButton = key === "enter" && event.target.matches("button, a");
  if (isTyping() || event.ctrlKey || event.metaKey || event.altKey || pressesAButton) return;
  drawUses();
  if (key === "escape") getSelection().removeAllRanges();
  else if (key === "e") edit();
  else if (uses.length && key === "enter") uses.hasADefault && use(0);
  else if (uses.length && /^[1-9]$/.test(key)) use(key - 1);
  else if (KEYS[key] && !event.repeat) inTurn(() => KEYS[key]());
  else return;
  event.preventDefault();
});
inTurn(() => showPaper(ids.find((id) => left.get(id)) ?? ids[0]));
