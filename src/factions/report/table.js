"use strict";
// Only one page of rows is ever in the document, and values enter it as text, never as markup.
const PAGE_ROWS = 25;
const byId = (id) => document.getElementById(id);
const { columns, colours } = JSON.parse(byId("data").textContent);
const names = columns[0].values;
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const number = (value) => value.toLocaleString("en");

const order = Uint32Array.from(names.keys());
let searchable = null;
let filter = null;
let matches = order;
let first = 0;

function add(parent, tag, text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  return element;
}

function addCell(line, column, value) {
  const cell = add(line, "td");
  cell.className = column.kind;
  if (column.kind === "name") {
    add(cell, "bdi", value);
  } else if (value < 0) {
    cell.textContent = "–";
  } else if (column.kind === "group") {
    const button = add(cell, "button", value);
    button.style.setProperty("--colour", colours[value % colours.length]);
    button.onclick = () => filterBy({ column, value });
  } else {
    cell.textContent = column.kind === "share" ? (value / 100).toFixed(2) : number(value);
  }
}

function showFrom(row) {
  first = row;
  const body = document.querySelector("tbody");
  const shown = matches.slice(first, first + PAGE_ROWS);
  body.replaceChildren();
  for (const node of shown) {
    const line = add(body, "tr");
    for (const column of columns) addCell(line, column, column.values[node]);
  }
  byId("status").textContent = shown.length
    ? `${number(first + 1)}–${number(first + shown.length)} of ${number(matches.length)}`
    : "No nodes match";
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_ROWS >= matches.length;
}

function refresh() {
  const query = folded(byId("search").value.trim());
  matches = filter ? order.filter((node) => filter.column.values[node] === filter.value) : order;
  if (query) {
    searchable ??= names.map(folded);
    // The exact name comes first: "7" should not be lost among 17, 27 and 70.
    const exact = [];
    const partial = [];
    for (const node of matches) {
      if (searchable[node].includes(query)) (searchable[node] === query ? exact : partial).push(node);
    }
    matches = exact.concat(partial);
  }
  showFrom(0);
}

function filterBy(choice) {
  filter = choice;
  byId("filter").hidden = !choice;
  if (choice) byId("filter").textContent = `${choice.column.title} ${choice.value} ×`;
  refresh();
}

function sortBy(column, heading) {
  const before = heading.getAttribute("aria-sort");
  const rising = before ? before === "descending" : column.kind !== "count";
  for (const other of heading.parentNode.children) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", rising ? "ascending" : "descending");
  const sign = rising ? 1 : -1;
  const { values } = column;
  const alphabet = new Intl.Collator(undefined, { numeric: true });
  order.sort(
    column.kind === "name"
      ? (a, b) => sign * alphabet.compare(values[a], values[b])
      : (a, b) => (values[a] < 0) - (values[b] < 0) || sign * (values[a] - values[b]) || a - b,
  );
  refresh();
}

for (const column of columns) {
  const heading = add(document.querySelector("thead tr"), "th");
  heading.className = column.kind;
  if (column === columns[1]) heading.setAttribute("aria-sort", "descending");
  add(heading, "button", column.title).onclick = () => sortBy(column, heading);
}
byId("search").oninput = refresh;
byId("filter").onclick = () => filterBy(null);
byId("previous").onclick = () => showFrom(first - PAGE_ROWS);
byId("next").onclick = () => showFrom(first + PAGE_ROWS);
refresh();
