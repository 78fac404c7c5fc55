// The table of every area, function and case.
const MOST_FUNCTIONS_OPENED = 25;
const MOST_CELLS_OPENED = 3000;
const opened = new Map(); // What the reader has opened or closed by hand.
let filtersOfOpened = null;
let shownAreas = [];

const areaKey = (area) => `area:${area.name}`;
const rowFor = (key) => [...byId("rows").children].find((row) => row.dataset.key === key);

function headings(first) {
  const each = view.columns.map((column) =>
    element("th", { scope: "col", title: column.facts }, element("span", {}, column.name), small(column.caveats)),
  );
  return element("tr", {}, element("th", { scope: "col" }, first), ...each);
}

function tableRow(kind, key, label, note, cells) {
  const address = addressOf({ ...NO_DIALOG, row: key });
  const link = element("a", { href: address, class: "anchor", "aria-label": `Link to ${key}` }, "#");
  const heading = element("th", { scope: "row" }, label, link, small(note));
  const classes = key === view.row ? `${kind} target` : kind;
  return element("tr", { class: classes, "data-key": key }, heading, ...cells);
}

function toggle(key, text, isOpen) {
  const made = element("button", { type: "button", "aria-expanded": isOpen }, text);
  made.addEventListener("click", () => {
    opened.set(key, !isOpen);
    drawRows();
    rowFor(key).querySelector("button").focus({ preventScroll: true });
  });
  return made;
}

function markCell(look, what, column) {
  return element("td", { class: look.name }, dialogLink(what, column, ...signed(look)));
}

function caseRow(one) {
  const cells = view.columns.map((column) => markCell(caseLook(one, column), { cell: one.id }, column));
  const note = fieldOf(block("cases"), one, "note");
  return tableRow("case", one.id, one.id.replace(`${one.row.name}/`, ""), note, cells);
}

function howManyDiffer(row) {
  const all = casesInView(row);
  return `${all.filter(caseDiffers).length} of ${counted(all.length, "case")} differ`;
}

function functionRows({ row, cases: own }, opensByDefault) {
  const isOpen = opened.get(row.name) ?? opensByDefault;
  const cells = view.columns.map((column) => markCell(functionLook(row, column), { cell: row.name }, column));
  const note = view.differ ? howManyDiffer(row) : row.note;
  const first = tableRow("function", row.name, toggle(row.name, row.name, isOpen), note, cells);
  return [first, ...(isOpen ? own.map(caseRow) : [])];
}

// Its figures are the whole area's, whatever the filters let through.
function areaRow(area, shown, isOpen) {
  const cells = view.columns.map((column) => {
    const [count, total, word] = area.counts[column.index] ?? [];
    if (!total) return element("td", { class: "not-measurable" }, "·");
    const bar = !word && element("meter", { max: total, value: count, "aria-hidden": true });
    const label = element("small", { class: word ? "of-links" : "" }, word || "work");
    return element("td", {}, `${count}`, element("span", { class: "word" }, `/${total}`), label, bar);
  });
  const note = isFiltered() ? `${shown.length} shown` : "";
  return tableRow("area", areaKey(area), toggle(areaKey(area), area.name, isOpen), note, cells);
}

function drawRows() {
  const count = shownAreas.reduce((sum, [, shown]) => sum + shown.length, 0);
  const rows = [];
  for (const [area, shown] of shownAreas) {
    const hasRoom = rows.length * view.columns.length < MOST_CELLS_OPENED;
    const isOpen = opened.get(areaKey(area)) ?? (isFiltered() && hasRoom);
    const opensCases = isFiltered() && count <= MOST_FUNCTIONS_OPENED;
    rows.push(areaRow(area, shown, isOpen));
    if (isOpen) for (const one of shown) rows.push(...functionRows(one, opensCases));
  }
  byId("rows").replaceChildren(...rows);
  byId("count").textContent = count ? `${count} shown` : "nothing matches";
}

function drawMatrix() {
  shownAreas = filteredAreas();
  const filters = addressOf({ ...NO_DIALOG, columns: [], was: "", is: "", row: "" });
  if (filters !== filtersOfOpened) opened.clear();
  filtersOfOpened = filters;
  const row = functionNamed.get(view.row) ?? caseNamed.get(view.row)?.row;
  if (row) opened.set(row.name, true);
  opened.set(row ? areaKey(row.area) : view.row, true);
  byId("matrix").tHead.replaceChildren(headings("Area, function, case"));
  drawRows();
}

// The heading and the first column stay in place, so focus must be scrolled clear of them.
function keepFocusInSight({ target }) {
  const scroller = target.closest(".scroll");
  const corner = scroller?.querySelector("thead th");
  if (!corner || target === scroller || !target.matches(":focus-visible")) return;
  scroller.style.scrollPaddingTop = `${corner.offsetHeight}px`;
  scroller.style.scrollPaddingLeft = `${target.closest("th") ? 0 : corner.offsetWidth}px`;
  target.scrollIntoView({ block: "nearest", inline: "nearest" });
}
