// Run files come from strangers, so their text only ever becomes text nodes.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const toggled = new Set();
const MOST_FUNCTIONS_OPENED = 25;
const NOT_A_RESULT = [
  "not-measured", "skipped", "error", "blocked", "untested", "links", "answers",
  "emulator", "driver", "build", "untraced", "outdated", "partial",
];
let target = "";

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function button(attributes, action, ...children) {
  const made = element("button", { type: "button", ...attributes }, ...children);
  made.addEventListener("click", action);
  return made;
}

const cellOf = (cell) => (typeof cell === "string" ? { verdict: cell } : cell);
const marked = (name) => `${data.marks[name].sign} ${name}`;
const areaKey = (area) => `area:${area.name}`;

function showDetail(title, facts) {
  const shown = facts.filter(([, text]) => text).flatMap(([name, text, isCode]) => [
    element("dt", {}, name),
    element("dd", {}, isCode ? element("pre", { tabindex: 0 }, text) : text),
  ]);
  byId("detail-title").textContent = title;
  byId("detail-facts").replaceChildren(...shown);
  byId("detail").showModal();
}

function showCase(one, index) {
  const column = data.columns[index];
  const cell = cellOf(one.cells[index]);
  const mode = column.noDevice ? " --no-device" : column.noExecution ? " --no-execution" : "";
  const options = column.shim + mode;
  const commands = [
    `hip-conformance run ${options} --case=${one.quoted}`,
    `hip-conformance repro ${column.shim} -- ${one.quoted} > repro.cpp`,
  ];
  showDetail(one.id, [
    ["Run", column.label],
    ["Verdict", `${marked(cell.verdict)}: ${data.marks[cell.verdict].meaning}`],
    ["Measured", cell.measured],
    ["Substituted", column.substituted],
    ["Claim", one.claim],
    ["Basis", one.source && one.basis + (one.unconfirmed ? ", unconfirmed" : "")],
    ["Source", one.source],
    ["Written in", cell.location],
    ["At", cell.call],
    ["Got", cell.verdict === "pass" ? "what was expected" : cell.got],
    ["Expected", cell.expected || one.expects],
    ["Reason", cell.reason],
    ["Attempts", cell.attempts],
    ["Worst error", cell.worstError],
    ["Triage", cell.triage && `${cell.triage} (model-labelled)`],
    ["Output", cell.output, true],
    [cell.verdict === "outdated" ? "Probe (as it is today)" : "Probe", one.probe, true],
    ["Reproduce", commands.join("\n"), true],
  ]);
}

function showFunction(row, index) {
  const standing = row.standings[index];
  const cause = row.cases.find((one) => cellOf(one.cells[index]).verdict === standing);
  if (cause) return showCase(cause, index);
  const all = data.areas.flatMap((area) => area.functions.flatMap((other) => other.cases));
  const blocked = all.filter((one) => cellOf(one.cells[index]).blockedBy === row.name);
  const listed = (one) => `${marked(cellOf(one.cells[index]).verdict)}  ${one.id}`;
  showDetail(row.name, [
    ["Run", data.columns[index].label],
    ["Standing", `${marked(standing)}: ${data.marks[standing].meaning}`],
    ["Untested", row.untested],
    ["Cases", row.cases.map(listed).join("\n")],
    ["Blocks", blocked.map((one) => one.id).join("\n")],
  ]);
}

// A column that did not measure something does not differ from the others.
function differs(answers) {
  return new Set(answers.filter((answer) => !NOT_A_RESULT.includes(answer))).size > 1;
}

function answerOf(cell) {
  const { verdict, got } = cellOf(cell);
  return verdict === "observed" ? `observed ${got}` : verdict;
}

// The function with the cases that the filters let through, or null.
function filtered(row) {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (text) => words.every((word) => text.toLowerCase().includes(word));
  const verdict = byId("verdict").value;
  const onlyDiffering = byId("differ").checked;
  const workload = data.workloads[byId("workload").value];
  if (workload && !workload.functions.includes(row.name)) return null;
  const isStanding = row.standings.includes(verdict);
  const cases = row.cases.filter(
    (one) =>
      matches(`${one.id} ${one.claim}`) &&
      (!verdict || one.cells.some((cell) => cellOf(cell).verdict === verdict)) &&
      (!onlyDiffering || differs(one.cells.map(answerOf))),
  );
  if (cases.length) return { row, cases };
  const fits = matches(row.name) && (!verdict || isStanding);
  return fits && (!onlyDiffering || differs(row.standings)) ? { row, cases: row.cases } : null;
}

function tableRow(kind, key, label, note, cells) {
  const address = `#row=${encodeURIComponent(key)}`;
  const link = element("a", { href: address, "aria-label": `Link to ${key}` }, "#");
  const notes = note ? [element("small", {}, note)] : [];
  const heading = element("th", { scope: "row" }, label, link, ...notes);
  const classes = key === target ? `${kind} target` : kind;
  return element("tr", { class: classes, "data-key": key }, heading, ...cells);
}

function toggle(key, text, isOpen) {
  const action = () => {
    if (!toggled.delete(key)) toggled.add(key);
    render();
    rowFor(key).querySelector("button").focus({ preventScroll: true });
  };
  return button({ "aria-expanded": isOpen }, action, text);
}

function verdictCell(name, action, note) {
  const notes = note ? [element("small", {}, note.slice(0, 120))] : [];
  return element("td", { class: data.marks[name].tone }, button({}, action, marked(name), ...notes));
}

function caseRow(row, one) {
  const cells = one.cells.map(cellOf).map((cell, index) => {
    const note = cell.verdict === "observed" ? cell.got || cell.reason : "";
    return verdictCell(cell.verdict, () => showCase(one, index), note);
  });
  const note = one.unconfirmed ? "unconfirmed" : one.basis === "unspecified" ? "unspecified" : "";
  return tableRow("case", one.id, one.id.replace(`${row.name}/`, ""), note, cells);
}

function functionRows({ row, cases }, opensByDefault) {
  const isOpen = toggled.has(row.name) !== opensByDefault;
  const cells = row.standings.map((name, i) => verdictCell(name, () => showFunction(row, i)));
  const label = toggle(row.name, row.name, isOpen);
  const note = row.untested ? `untested: ${row.untested}` : row.depth;
  const own = tableRow("function", row.name, label, note, cells);
  return [own, ...(isOpen ? cases.map((one) => caseRow(row, one)) : [])];
}

function areaRow(area, shown, isOpen) {
  const cells = data.columns.map((column, index) => {
    if (column.noDevice && !shown.some(({ row }) => row.cases[0]?.id === `${row.name}/links`)) {
      return element("td", { class: "unmeasured" }, "·");
    }
    const good = column.noDevice ? "link" : column.noExecution ? "answer" : "conform";
    const count = shown.filter(({ row }) => row.standings[index] === `${good}s`).length;
    return element("td", {}, `${count}/${shown.length} ${good}`);
  });
  return tableRow("area", areaKey(area), toggle(areaKey(area), area.name, isOpen), "", cells);
}

function render() {
  const areas = data.areas.map((area) => [area, area.functions.map(filtered).filter(Boolean)]);
  const count = areas.reduce((sum, [, shown]) => sum + shown.length, 0);
  const values = ["search", "verdict", "workload"].map((id) => byId(id).value);
  const isFiltered = values.some(Boolean) || byId("differ").checked;
  const opensFunctions = isFiltered && count <= MOST_FUNCTIONS_OPENED;
  const rows = document.createDocumentFragment();
  for (const [area, shown] of areas.filter(([, shown]) => shown.length)) {
    const isOpen = toggled.has(areaKey(area)) !== isFiltered;
    rows.append(areaRow(area, shown, isOpen));
    if (isOpen) for (const one of shown) rows.append(...functionRows(one, opensFunctions));
  }
  byId("rows").replaceChildren(rows);
  byId("count").textContent = count ? `${count} shown` : "nothing matches";
}

function rowFor(key) {
  return [...byId("rows").children].find((row) => row.dataset.key === key);
}

function followLink() {
  target = new URLSearchParams(location.hash.slice(1)).get("row") ?? "";
  if (target) {
    byId("filters").reset();
    toggled.clear();
  }
  for (const area of data.areas) {
    const row = area.functions.find((f) => f.name === target || f.cases.some((c) => c.id === target));
    if (row) toggled.add(row.name);
    if (row || areaKey(area) === target) toggled.add(areaKey(area));
  }
  render();
  rowFor(target)?.scrollIntoView({ block: "center", inline: "start" });
  rowFor(target)?.querySelector("button").focus({ preventScroll: true });
}

byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("filters").addEventListener("input", () => {
  toggled.clear();
  render();
});
byId("workload-table").addEventListener("click", ({ target: { dataset } }) => {
  const workload = data.workloads[dataset.workload];
  if (!workload) return;
  const findings = workload.findings[dataset.column].join("\n") || "Nothing that it uses is at fault.";
  showDetail(workload.name, [["Run", data.columns[dataset.column].label], ["Findings", findings], ["Profile", workload.method]]);
});
addEventListener("hashchange", followLink);
followLink();
