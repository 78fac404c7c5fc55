// The evidence behind a cell. Each function gives a title, and facts as [name, content].
const explained = (mark) => `${mark.sign} ${mark.word}: ${mark.meaning}`;
const code = (text) => text && element("pre", { tabindex: 0 }, text);
const quoted = (word) => (/^[\w+./:=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function caseLines(own, column) {
  const lineOf = (one) => {
    const [mark, { got, expected, reason }] = [markOf(one, column), resultOf(one, column)];
    const seen = [reason, got && `got ${got}`, got && expected && `expected ${expected}`];
    const badge = element("span", { class: `badge ${mark.tone}` }, `${mark.sign} ${mark.word}`);
    return [badge, " ", cellLink(one.id, column), small(seen.filter(Boolean).join(", ").slice(0, 240))];
  };
  return own.length ? list(own.map(lineOf)) : "";
}

function caseDialog(one, column) {
  const [mark, about, result] = [markOf(one, column), aboutCase(one), resultOf(one, column)];
  const id = quoted(one.id);
  const commands = [
    `${column.run} --case=${id}`,
    `hip-conformance repro ${column.shim} -- ${id} > repro.cpp`,
    column.isPublished && `hip-conformance repro --from=${column.name} -- ${id} > report.md`,
  ];
  return [
    one.id,
    ["Verdict", explained(mark)],
    ["Measured", result.measured],
    ["Substituted", column.substituted],
    ["Claim", about.claim],
    ["Basis", about.source && about.basis + (about.note === "unconfirmed" ? ", unconfirmed" : "")],
    ["Source", about.source],
    ["Written in", result.location],
    ["At", result.call],
    ["Got", mark.name === "pass" ? "what was expected" : result.got],
    ["Expected", result.expected || about.expects],
    ["Reason", result.reason],
    ["Stopped by", result.blockedBy && cellLink(result.blockedBy, column)],
    ["Attempts", result.attempts],
    ["Worst error", result.worstError],
    ["Triage", result.triage],
    ["Output", code(result.output)],
    [mark.name === "outdated" ? "Probe (as it is today)" : "Probe", code(about.probe)],
    ["Reproduce", element("div", {}, ...commands.filter(Boolean).map(copyable))],
    ["Its other cases", cellLink(one.row.name, column)],
  ];
}

function functionDialog(row, column) {
  const isFault = (one) => ["bad", "lacking"].includes(markOf(one, column).tone);
  const { results } = detailsOf(column);
  const stopped = cases.filter((one) => fieldOf(results, one, "blockedBy") === row.name);
  return [
    row.name,
    ["Standing", explained(standingOf(row, column))],
    ["Depth", row.note],
    ["Faults", caseLines(row.cases.filter(isFault), column)],
    ["It stops", caseLines(stopped, column)],
    ["Other cases", caseLines(row.cases.filter((one) => !isFault(one)), column)],
  ];
}

function workloadDialog(workload, column) {
  const findings = detailsOf(column).findings[workload.name];
  const lineOf = ([, subject, id, detail, proviso]) => [
    element("b", {}, cellLink(subject, column)),
    `: ${detail}`,
    proviso && element("i", {}, `, ${proviso}`),
    id && element("small", {}, cellLink(id, column)),
  ];
  const group = (outlook) => {
    const own = findings.filter(([name]) => name === outlook);
    if (!own.length) return "";
    const { tone } = data.outlooks[outlook];
    const lines = element("div", { class: `findings ${tone}-edge` }, list(own.map(lineOf)));
    const isWorst = outlook === workload.outlooks[column.index];
    return isWorst ? lines : element("details", {}, element("summary", {}, counted(own.length, "finding")), lines);
  };
  const outlook = data.outlooks[workload.outlooks[column.index]];
  return [
    workload.name,
    ["Outlook", explained(outlook)],
    ["What stops it", group("blocked")],
    ["Risks", group("at risk")],
    ["Not measured", group("not measured")],
    ["Profile", workload.method],
    ["Its functions", element("a", { href: addressOf({ ...NO_DIALOG, workload: workload.name }), "data-then": "functions" }, "Show them in the table")],
  ];
}

function causeDialog(number, column) {
  const [{ title, gain }, { frees, ids }] = [column.causes[number], detailsOf(column).causes[number]];
  const links = frees.flatMap((name, at) => [at ? ", " : "", cellLink(name, column)]);
  return [
    title,
    ["Gain", gain],
    ["May free", frees.length ? element("span", {}, ...links) : ""],
    ["Cases", caseLines(ids.map((id) => caseNamed.get(id)), column)],
  ];
}

function dialogInView(column) {
  const workload = data.workloads.find(({ name }) => name === view.outlook);
  if (caseNamed.has(view.cell)) return caseDialog(caseNamed.get(view.cell), column);
  if (functionNamed.has(view.cell)) return functionDialog(functionNamed.get(view.cell), column);
  if (workload) return workloadDialog(workload, column);
  return column.causes[view.cause - 1] ? causeDialog(view.cause - 1, column) : null;
}

function drawDialog() {
  const [dialog, column] = [byId("detail"), data.columns.find(({ slug }) => slug === view.in)];
  const [title, ...facts] = (column && dialogInView(column)) || [];
  if (!title) return dialog.close();
  const shown = [["Run", `${column.name}: ${column.facts}`], ...facts].filter(([, content]) => content);
  byId("detail-title").textContent = title;
  byId("detail-facts").replaceChildren(
    ...shown.flatMap(([name, content]) => [element("dt", {}, name), element("dd", {}, content)]),
  );
  if (!dialog.open) dialog.showModal();
  dialog.querySelector("button").focus();
  dialog.scrollTop = 0;
}
