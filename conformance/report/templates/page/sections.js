// The parts of the page, other than the large table, that follow the chosen columns.
const CAUSES_AT_FIRST = 5;

function drawWorkloads() {
  const rowOf = ({ name, title, outlooks }) => {
    const cellOf = (column) => markCell(data.outlooks[outlooks[column.index]], { outlook: name }, column);
    return element("tr", {}, element("th", { scope: "row" }, title), ...view.columns.map(cellOf));
  };
  byId("workload-table").tHead.replaceChildren(headings("Workload"));
  byId("workload-rows").replaceChildren(...data.workloads.map(rowOf));
}

function causeLists(column) {
  const lines = detailsOf(column).causes.map(({ title, gain }, at) => [
    dialogLink({ cause: at + 1 }, column, title),
    small(gain),
  ]);
  const [first, rest] = [lines.slice(0, CAUSES_AT_FIRST), lines.slice(CAUSES_AT_FIRST)];
  const later = list(rest, "ol");
  later.start = CAUSES_AT_FIRST + 1;
  const more = element("details", {}, element("summary", {}, `The other ${rest.length}`), later);
  return [list(first, "ol"), ...(rest.length ? [more] : [])];
}

// A column's details are large, so they are read only when its list is opened.
function causesOf(column) {
  const summary = element("summary", {}, element("b", {}, column.name), `: ${counted(column.causeCount, "likely cause")}`);
  const made = element("details", { "data-column": column.slug }, summary);
  made.addEventListener("toggle", () => made.append(...causeLists(column)), { once: true });
  const earlier = [...byId("causes").children].find(({ dataset }) => dataset.column === column.slug);
  made.open = earlier?.open || view.columns.length <= 2;
  return made;
}

function drawCauses() {
  byId("causes").replaceChildren(...view.columns.map(causesOf));
}

// Each row is a case with a text for each of `columns`.
function drawList(id, columns, rows) {
  const head = ["Case", ...columns.map(({ name }) => name)].map((text) => element("th", { scope: "col" }, text));
  const rowOf = ([name, note, texts]) => {
    const cellOf = (column, at) => {
      const isWrong = caseLook(caseNamed.get(name), column).name === "wrong";
      const content = texts[at] ? dialogLink({ cell: name }, column, texts[at]) : "·";
      return element("td", { class: isWrong && texts[at] ? "wrong" : "" }, content);
    };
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
