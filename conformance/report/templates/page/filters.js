// Which functions and cases the view lets through. Only the chosen columns count.
const isFiltered = () => Boolean(view.q.trim() || view.verdict.length || view.workload || view.differ || view.correct);

// A column that did not measure something has no answer, and so differs from no other.
const differ = (answers) => new Set(answers.filter(Boolean)).size > 1;
const caseDiffers = (one) => differ(view.columns.map((column) => caseLook(one, column).answer));

function functionDiffers(row) {
  const answers = view.columns.map((column) => functionLook(row, column).answer);
  return differ(answers.map((answer) => (view.correct && answer === "works" ? "conforms" : answer)));
}

const casesInView = (row) => row.cases.filter((one) => !(view.correct && one.isMisuse));
const usersOf = (row) => data.workloads.filter((one) => one.functions.includes(row.name));

function searchedInFunction(row) {
  const users = () => usersOf(row).flatMap(({ name, title }) => [name, title]);
  row.searched ??= [row.name, row.area.name, ...users()].join(" ").toLowerCase();
  return row.searched;
}

function caseHas(one, word) {
  const has = (packed, field) => fieldOf(packed, one, field).toLowerCase().includes(word);
  return (
    searchedInFunction(one.row).includes(word) ||
    one.id.toLowerCase().includes(word) ||
    ["claim", "expects"].some((field) => has(block("cases"), field)) ||
    view.columns.some((column) => ["got", "verdict"].some((field) => has(detailsOf(column).results, field)))
  );
}

// The function with the cases that the filters let through, or null.
function filtered(row) {
  if (view.workload && !usersOf(row).some(({ name }) => name === view.workload)) return null;
  const words = view.q.toLowerCase().split(/\s+/).filter(Boolean);
  const hasVerdict = (lookIn) =>
    !view.verdict.length || view.columns.some((column) => view.verdict.some(({ name }) => name === lookIn(column).name));
  const own = casesInView(row).filter(
    (one) =>
      hasVerdict((column) => caseLook(one, column)) &&
      (!view.differ || caseDiffers(one)) &&
      words.every((word) => caseHas(one, word)),
  );
  const fits =
    hasVerdict((column) => functionLook(row, column)) &&
    (!view.differ || functionDiffers(row)) &&
    words.every((word) => searchedInFunction(row).includes(word));
  if (!own.length && !fits) return null;
  const name = row.name.toLowerCase();
  const distance = words.includes(name) ? 0 : words.some((word) => name.includes(word)) ? 1 : 2;
  return { row, cases: own.length ? own : casesInView(row), distance };
}

// Each area that has something to show, with that. What a search names comes first.
function filteredAreas() {
  const nearestFirst = (area) => area.functions.map(filtered).filter(Boolean).sort((a, b) => a.distance - b.distance);
  const shown = data.areas.map((area) => [area, nearestFirst(area)]).filter(([, own]) => own.length);
  return shown.sort(([, [a]], [, [b]]) => a.distance - b.distance);
}
