// Which functions and cases the view lets through. Only the chosen columns count.
const isFiltered = () => Boolean(view.q.trim() || view.verdict.length || view.workload || view.differ);

// A column that did not measure something does not differ from the others.
function differ(answers) {
  return new Set(answers.filter(([mark]) => mark.isResult).map(([mark, got]) => mark.name + got)).size > 1;
}

function answerOf(one, column) {
  const mark = markOf(one, column);
  return [mark, mark.name === "observed" ? fieldOf(detailsOf(column).results, one, "got") : ""];
}

function searchedInFunction(row) {
  row.searched ??= [row.name, row.area.name, ...usersOf(row)].join(" ").toLowerCase();
  return row.searched;
}

function usersOf(row) {
  return data.workloads.filter((one) => one.functions.includes(row.name)).map(({ name }) => name);
}

function caseHas(one, word) {
  const has = (packed, field) => fieldOf(packed, one, field).toLowerCase().includes(word);
  return (
    searchedInFunction(one.row).includes(word) ||
    one.id.toLowerCase().includes(word) ||
    ["claim", "expects"].some((field) => has(block("cases"), field)) ||
    view.columns.some((column) => has(detailsOf(column).results, "got"))
  );
}

// The function with the cases that the filters let through, or null.
function filtered(row) {
  if (view.workload && !usersOf(row).includes(view.workload)) return null;
  const words = view.q.toLowerCase().split(/\s+/).filter(Boolean);
  const hasVerdict = (markIn) =>
    !view.verdict.length || view.columns.some((column) => view.verdict.includes(markIn(column)));
  const own = row.cases.filter(
    (one) =>
      hasVerdict((column) => markOf(one, column)) &&
      (!view.differ || differ(view.columns.map((column) => answerOf(one, column)))) &&
      words.every((word) => caseHas(one, word)),
  );
  if (own.length) return { row, cases: own };
  const fits =
    hasVerdict((column) => standingOf(row, column)) &&
    (!view.differ || differ(view.columns.map((column) => [standingOf(row, column), ""]))) &&
    words.every((word) => searchedInFunction(row).includes(word));
  return fits ? { row, cases: row.cases } : null;
}
