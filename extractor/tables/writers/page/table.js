// A table that sorts, shows its rows a page at a time, and prints whole.
// A column has a `header`, a `value` to sort a row by, and may have a `cell` to show instead.

const ROWS_A_PAGE = 100;
const COLUMNS_A_PRINTED_PAGE = 7; // beside the first
const COLLATOR = new Intl.Collator("en", { numeric: true, sensitivity: "base" });
let isPrinting = false;

const isEmpty = (value) => value === null || value === undefined || value === "";

function leadingNumber(text) {
  const digits = /^(?:introduced\n)?(?:finding: )?(?:up to |at least |about |below )?([-+]?\d[\d,]*(?:\.\d+)?)/.exec(text)?.[1];
  return digits ? Number(digits.replaceAll(",", "")) : text;
}

// The address has the order as a sign and a header.
function currentOrder(columns) {
  const order = state().get("sort") ?? "";
  return { column: columns.find(({ header }) => header === order.slice(1)), isDescending: order[0] === "-" };
}

// Either way, numbers come first and empty cells last.
function inOrder(rows, { column, isDescending }) {
  if (!column) return rows;
  const groups = Map.groupBy(rows, (row) => column.value(row) ?? "");
  const values = [...groups.keys()];
  const numbers = values.filter((value) => typeof value === "number").sort((a, b) => a - b);
  const texts = values.filter((value) => typeof value !== "number" && value !== "").sort(COLLATOR.compare);
  if (isDescending) [numbers, texts].forEach((list) => list.reverse());
  return [...numbers, ...texts, ""].flatMap((value) => groups.get(value) ?? []);
}

function headerCell(column, order) {
  const isSorted = column === order.column;
  const descends = isSorted ? !order.isDescending : column.startsDescending;
  const href = address({ sort: (descends ? "-" : "+") + column.header });
  const sorter = element("a", { href, className: "sorter", id: `sort:${column.header}` }, column.header);
  const cell = element("th", { scope: "col", className: column.className ?? "" }, sorter, ...(column.besideHeader?.() ?? []));
  if (isSorted) cell.ariaSort = order.isDescending ? "descending" : "ascending";
  return cell;
}

function tableOf(columns, rows, order) {
  const rowOf = (row) => element("tr", {}, ...columns.map((column) => {
    const content = column.cell ? column.cell(row) : String(column.value(row) ?? "");
    const cell = element("td", { className: column.className ?? "" }, ...[content].flat().filter(Boolean));
    cell.dataset.header = column.header;
    return cell;
  }));
  const head = element("thead", {}, element("tr", {}, ...columns.map((column) => headerCell(column, order))));
  const body = element("tbody", {});
  const more = element("button", { className: "more" }, "Show more");
  const addRows = (number) => {
    for (const row of rows.slice(body.rows.length, body.rows.length + number)) body.append(rowOf(row));
    more.hidden = body.rows.length === rows.length;
  };
  more.onclick = () => {
    const firstNew = body.rows.length;
    addRows(ROWS_A_PAGE);
    body.rows[firstNew].querySelector("a")?.focus();
  };
  addRows(isPrinting ? rows.length : ROWS_A_PAGE);
  return [element("div", { className: "card rows" }, element("table", {}, head, body)), more];
}

// "stacked" turns each row into a card on a narrow screen; otherwise the table scrolls sideways.
function table(columns, rows, className = "") {
  if (!rows.length) return element("p", { className: "note" }, "Nothing matches.");
  const order = currentOrder(columns);
  const [first, ...others] = columns;
  const pages = isPrinting && !className ? Math.ceil(others.length / COLUMNS_A_PRINTED_PAGE) || 1 : 1;
  const size = Math.ceil(others.length / pages);
  const parts = Array.from({ length: pages }, (_, page) => {
    const own = others.slice(page * size, (page + 1) * size);
    const filled = page ? rows.filter((row) => own.some((column) => !isEmpty(column.value(row)))) : rows;
    return tableOf([first, ...own], inOrder(filled, order), order);
  });
  return element("div", { className }, ...parts.flat());
}

const shownOf = (shown, all, noun) => `${shown.toLocaleString("en")} of ${count(all, noun)}`;
