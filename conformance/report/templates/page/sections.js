// The parts of the page, other than the large table, that follow the chosen columns.
const CAUSES_AT_FIRST = 5;

function drawWorkloads() {
  const rowOf = ({ name, outlooks }) => {
    const cellOf = (column) => markCell(data.outlooks[outlooks[column.index]], { outlook: name }, column);
    return element("tr", {}, element("th", { scope: "row" }, name), ...view.columns.map(cellOf));
  };
  byId("workload-table").tHead.replaceChildren(headings("Workload"));
  byId("workload-rows").replaceChildren(...data.workloads.map(rowOf));
}

function causesOf(column, isOpen) {
  const lines = column.causes.map(({ title, gain }, at) => [
    dialogLink({ cause: at + 1 }, column, title),
    small(gain),
  ]);
  const [first, rest] = [lines.slice(0, CAUSES_AT_FIRST), lines.slice(CAUSES_AT_FIRST)];
  const later = list(rest, "ol");
  later.start = CAUSES_AT_FIRST + 1;
  return element(
    "details",
    { "data-column": column.slug, ...(isOpen ? { open: "" } : {}) },
    element("summary", {}, element("b", {}, column.name), `: ${counted(column.causeCount, "likely cause")}`),
    list(first, "ol"),
    rest.length && element("details", {}, element("summary", {}, `The next ${rest.length}`), later),
  );
}

function drawCauses() {
  const isOpen = view.columns.length <= 2;
  byId("causes").replaceChildren(...view.columns.map((column) => causesOf(column, isOpen)));
}

// Each row is a case with a text for each of `columns`.
function drawList(id, columns, rows) {
  const head = ["Case", ...columns.map(({ name }) => name)].map((text) => element("th", { scope: "col" }, text));
  const rowOf = ([name, note, texts]) => {
    const cellOf = (column, at) => element("td", {}, texts[at] ? dialogLink({ cell: name }, column, texts[at]) : "·");
    return element("tr", {}, element("th", { scope: "row" }, name, small(note)), ...columns.map(cellOf));
  };
  byId(id).replaceChildren(element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...rows.map(rowOf)));
}

function drawLists() {
  if (byId("differences")?.open) {
    const { columns, rows } = block("lists").differences;
    drawList("difference-table", columns.map((index) => data.columns[index]), rows);
  }
  if (byId("accuracy")?.open) {
    const all = block("lists").accuracy;
    const columns = view.columns.filter(({ index }) => all.some(([, , texts]) => texts[index]));
    const rows = all.map(([name, note, texts]) => [name, note, columns.map(({ index }) => texts[index])]);
    drawList("accuracy-table", columns, rows.filter(([, , texts]) => texts.some(Boolean)));
  }
}
