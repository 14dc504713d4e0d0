// Moving through the papers, and talking to the server.
const token = new URLSearchParams(location.search).get("token");
const left = new Map(data.papers); // how many values are open, by paper, in the order of the review
const ids = [...left.keys()];
let paper = null;
let current = null; // the path of the value in hand
let underWay = Promise.resolve();

function say(text, isError = false) {
  Object.assign($("#message"), { textContent: text, hidden: !text, className: isError ? "error" : "" });
}

// One after the other, so that a quick second key acts on what the first one led to.
function inTurn(step) {
  underWay = underWay.then(() => say("")).then(step).catch((error) => say(error.message, true));
}

async function ask(path, body, query = {}) {
  const address = `${path}?${new URLSearchParams({ ...query, token })}`;
  const reply = await fetch(address, body && { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("The review has ended, so this was not saved. Run `extractor review` again.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

const values = () => [...paper.conflicts, ...paper.fields, ...paper.rows, ...paper.gaps];
const paths = () => values().map((value) => value.path);
const isOpen = (path) => paper.open.includes(path);

function goTo(path) {
  current = path;
  for (const node of document.querySelectorAll(".value")) {
    node.classList.toggle("current", node.dataset.path === path);
  }
  $(".current")?.scrollIntoView({ block: "nearest" });
  pointOut(values().find((value) => value.path === path));
  drawUses();
}

function draw(shown, path) {
  if (shown.id !== paper?.id) abstract.scrollTop = $("#values").scrollTop = 0;
  paper = shown;
  left.set(paper.id, paper.open.length);
  $("#left").textContent = `${count(paper.left, "value")} left`;
  $("#place").textContent = `Paper ${ids.indexOf(paper.id) + 1} of ${ids.length}`;
  $("#undo").disabled = !paper.canUndo;
  $("#title").textContent = paper.title;
  const link = element("a", { href: paper.link, rel: "noreferrer", target: "_blank" }, "open");
  $("#about").replaceChildren(paper.about, ...(/^https?:\/\//.test(paper.link) ? [" · ", link] : []));
  abstract.replaceChildren(...marked(paper.pieces));
  $("#legend").replaceChildren(legendOf(paper.pieces));
  drawValues();
  goTo(path ?? paths().find(isOpen) ?? paths()[0]);
}

const open = async (id) => id && draw(await ask("/paper", null, { id }));

async function send(actions) {
  const known = new Set(paper.rows.map((row) => row.id));
  const inHand = paper.rows.find((row) => row.path === current)?.id;
  const shown = await ask("/change", { paper: paper.id, actions });
  // A row's path changes with its type, and with the rows before it.
  const row = shown.rows.find((each) => !known.has(each.id)) ?? shown.rows.find((each) => each.id === inHand);
  draw(shown, row?.path ?? shown.fields.find((field) => field.path === current)?.path);
}

const change = (actions) => inTurn(() => send(actions));

async function goOn(from = current) {
  const later = paths().slice(paths().indexOf(from) + 1).find(isOpen);
  if (later) return goTo(later);
  const place = ids.indexOf(paper.id);
  await open([...ids.slice(place + 1), ...ids.slice(0, place + 1)].find((id) => left.get(id)));
  if (!paper.left) say("Nothing is left to check. Finish writes the tables.");
}

async function confirm(chosen) {
  const from = current;
  const unchecked = chosen.filter((value) => !value.isChecked);
  const actions = unchecked.map(({ path, sides }) =>
    (sides ? { kind: "settle", path, keeps_what_is_shown: true } : { kind: "confirm", path }));
  if (actions.length) await send(actions);
  await goOn(from);
}

const step = (by) => goTo(paths()[paths().indexOf(current) + by] ?? current);
const turn = (by) => open(ids[ids.indexOf(paper.id) + by]);
const confirmValue = () => confirm(values().filter((value) => value.path === current));
const confirmPaper = () => confirm(values().filter((value) => !value.sides));

async function clear() {
  const row = paper.rows.find((each) => each.path === current);
  const field = paper.fields.find((each) => each.path === current);
  if (row || field) await send([row ? { kind: "remove", row: row.id } : typing(field.key, "")]);
}

const undo = async () => draw(await ask("/undo", {}));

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
inTurn(() => open(ids.find((id) => left.get(id)) ?? ids[0]));
