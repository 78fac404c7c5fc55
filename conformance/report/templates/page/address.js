// The whole view is in the address, so a link, a reload and Back all show the same.
const NO_DIALOG = { cell: "", outlook: "", cause: "", in: "" };
const USUAL_COLUMNS = data.columns.filter((column) => column.isUsual);
let view;

function viewInAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const text = (name) => given.get(name) ?? "";
  const several = (name) => text(name).split(",");
  const chosen = data.columns.filter((column) => several("columns").includes(column.slug));
  return {
    columns: chosen.length ? chosen : USUAL_COLUMNS,
    q: text("q"),
    verdict: data.marks.filter((mark) => several("verdict").includes(mark.name)),
    workload: data.workloads.some(({ name }) => name === text("workload")) ? text("workload") : "",
    differ: given.has("differ"),
    correct: given.has("correct"),
    was: text("was"),
    is: text("is"),
    row: text("row"),
    ...Object.fromEntries(Object.keys(NO_DIALOG).map((name) => [name, text(name)])),
  };
}

// What the address names and this page lacks, as a link to another table may.
function unknownInAddress() {
  const slugs = [...(new URLSearchParams(location.hash.slice(1)).get("columns") ?? "").split(","), view.in, view.was, view.is];
  const isRow = (name) => caseNamed.has(name) || functionNamed.has(name) || data.areas.some((area) => areaKey(area) === name);
  return [
    ...slugs.filter((slug) => slug && !columnNamed(slug)).map((slug) => `column “${slug}”`),
    ...[view.cell, view.row].filter((name) => name && !isRow(name)).map((name) => `case or function “${name}”`),
  ];
}

function addressOf(changes) {
  const wanted = { ...view, ...changes };
  const slugs = (columns) => columns.map((column) => column.slug).join();
  const values = {
    ...wanted,
    columns: slugs(wanted.columns) === slugs(USUAL_COLUMNS) ? "" : slugs(wanted.columns),
    verdict: wanted.verdict.map((mark) => mark.name).join(),
    differ: wanted.differ ? "1" : "",
    correct: wanted.correct ? "1" : "",
  };
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  return `#${query.toString().replace(/%2C|%2F|%3A/g, decodeURIComponent)}`;
}

// `what` has the keys of one dialog.
function dialogLink(what, column, ...children) {
  return element("a", { href: addressOf({ ...NO_DIALOG, ...what, in: column.slug }), "data-opens": "" }, ...children);
}

// For a case or a function. One that this page lacks stays plain text.
function cellLink(name, column) {
  const isKnown = caseNamed.has(name) || functionNamed.has(name);
  return isKnown ? dialogLink({ cell: name }, column, name) : name;
}
