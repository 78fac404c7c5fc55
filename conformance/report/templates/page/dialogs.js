// The evidence behind a cell. Each function gives a title, and facts as [name, content].
const explained = (look) => `${look.sign} ${look.text ?? look.word}`;
const code = (text) => text && element("pre", { tabindex: 0 }, text);
const quoted = (word) => (/^[\w+./:=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function caseLines(own, column) {
  const lineOf = (one) => {
    const look = caseLook(one, column);
    const badge = element("span", { class: `badge ${look.name}` }, explained(look));
    const seen = look.name === "observed" ? "" : resultOf(one, column).seen;
    return [badge, " ", cellLink(one.id, column), small(seen?.slice(0, 400))];
  };
  return own.length ? list(own.map(lineOf)) : "";
}

function caseDialog(one, column) {
  const [look, about, result] = [caseLook(one, column), aboutCase(one), resultOf(one, column)];
  const id = quoted(one.id);
  const commands = [
    `${column.run} --case=${id}`,
    `hip-conformance repro ${column.shim} -- ${id} > repro.cpp`,
    column.isPublished && `hip-conformance repro --from=${column.name} -- ${id} > report.md`,
  ];
  return [
    one.id,
    ["Result", explained(look)],
    ["What happened", result.seen],
    ["Verdict in the run", result.verdict],
    ["Substituted", column.substituted],
    ["Claim", about.claim],
    ["Basis", about.source && about.basis + (about.note.includes("unconfirmed") ? ", unconfirmed" : "")],
    ["Source", about.source],
    ["Written in", result.location],
    ["At", result.call],
    ["Got", result.got],
    ["Expected", result.expected || about.expects],
    ["Stopped by", result.blockedBy && cellLink(result.blockedBy, column)],
    ["Attempts", result.attempts],
    ["Worst error", result.worstError],
    ["Triage", result.triage],
    ["Output", code(result.output)],
    [look.text === "outdated" ? "Probe (as it is today)" : "Probe", code(about.probe)],
    ["Reproduce", element("div", {}, ...commands.filter(Boolean).map(copyable))],
    ["Its other cases", cellLink(one.row.name, column)],
  ];
}

function functionDialog(row, column) {
  const isFault = (one) => ["wrong", "stub", "absent"].includes(caseLook(one, column).name);
  const look = functionLook(row, column);
  const { results } = detailsOf(column);
  const stopped = cases.filter((one) => fieldOf(results, one, "blockedBy") === row.name);
  return [
    row.name,
    ["Result", `${explained(look)}\n${look.meaning}.`],
    ["Depth", row.note],
    ["Faults", caseLines(row.cases.filter((one) => isFault(one) && !one.isMisuse), column)],
    ["After misuse", caseLines(row.cases.filter((one) => isFault(one) && one.isMisuse), column)],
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
    const lines = element("div", { class: `findings ${data.outlooks[outlook].name}-edge` }, list(own.map(lineOf)));
    const isWorst = outlook === workload.outlooks[column.index];
    return isWorst ? lines : element("details", {}, element("summary", {}, counted(own.length, "finding")), lines);
  };
  const outlook = data.outlooks[workload.outlooks[column.index]];
  return [
    workload.title,
    ["Outlook", `${explained(outlook)}: ${outlook.meaning}`],
    ["What stops it", group("blocked")],
    ["Risks", group("at risk")],
    ["Not measured", group("not measured")],
    ["Profile", workload.method],
    ["Its functions", element("a", { href: addressOf({ ...NO_DIALOG, workload: workload.name }), "data-then": "functions" }, "Show them in the table")],
  ];
}

function causeDialog(number, column) {
  const { title, gain, triage, frees, cases: numbers } = detailsOf(column).causes[number];
  const links = frees.flatMap((name, at) => [at ? ", " : "", cellLink(name, column)]);
  return [
    title,
    ["Weight", gain],
    ["Triage", triage],
    ["May free", frees.length ? element("span", {}, ...links) : ""],
    ["Cases", caseLines(numbers.map((at) => cases[at]), column)],
  ];
}

function dialogInView(column) {
  const workload = data.workloads.find(({ name }) => name === view.outlook);
  if (caseNamed.has(view.cell)) return caseDialog(caseNamed.get(view.cell), column);
  if (functionNamed.has(view.cell)) return functionDialog(functionNamed.get(view.cell), column);
  if (workload) return workloadDialog(workload, column);
  return detailsOf(column).causes[view.cause - 1] ? causeDialog(view.cause - 1, column) : null;
}

function drawDialog() {
  const [dialog, column] = [byId("detail"), columnNamed(view.in)];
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
