// Keeps the address, the controls and what is drawn in step.
const boxes = (name) => [...document.querySelectorAll(`input[name=${name}]`)];
const SECTIONS = [...document.querySelectorAll("[data-jump]")].map(({ dataset }) => dataset.jump);
let drawn = null;

function setControls() {
  for (const box of boxes("column")) box.checked = view.columns.some(({ slug }) => slug === box.value);
  for (const box of boxes("verdict")) box.checked = view.verdict.some(({ name }) => name === box.value);
  if (byId("search").value !== view.q) byId("search").value = view.q;
  byId("workload").value = view.workload;
  for (const id of ["differ", "correct"]) byId(id).checked = view[id];
  byId("column-count").textContent = `${view.columns.length} of ${data.columns.length}`;
  byId("verdict-count").textContent = view.verdict.map(({ word }) => word).join(", ") || "any";
  document.body.style.setProperty("--columns", view.columns.length);
  document.body.classList.toggle("many", view.columns.length > 2);
}

function show() {
  const earlierRow = view?.row;
  view = viewInAddress();
  setControls();
  // A dialog leaves the tables as they are, so that focus can return to its cell.
  if (drawn !== addressOf(NO_DIALOG)) {
    drawn = addressOf(NO_DIALOG);
    for (const draw of [drawWorkloads, drawCauses, drawChanges, drawMatrix, drawLists]) draw();
  }
  if (view.row !== earlierRow) {
    rowFor(view.row)?.scrollIntoView({ block: "center", inline: "start" });
    rowFor(view.row)?.querySelector("button, a").focus({ preventScroll: true });
  }
  drawDialog();
  const unknown = unknownInAddress();
  byId("notice").textContent = `The link names something that this page lacks: ${unknown.join(", ")}.`;
  byId("notice").hidden = !unknown.length;
  if (unknown.length) byId("notice").scrollIntoView();
  if (SECTIONS.includes(location.hash.slice(1))) jumpTo(location.hash.slice(1));
}

function go(changes, how = "pushState") {
  history[how](null, "", addressOf(changes));
  show();
}

function jumpTo(id) {
  const section = byId(id);
  if (section.tagName === "DETAILS") section.open = true;
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}

// A dialog is one step of the history, however many links are followed within it.
function follow(link) {
  if (byId("detail").open) history.replaceState(history.state, "", link.href);
  else history.pushState({ isOverThePage: true }, "", link.href);
  show();
}

// Back must not open it again. A cell that came by a link leaves its row in view.
function leaveDialog() {
  if (history.state?.isOverThePage) history.back();
  else go({ ...NO_DIALOG, row: view.row || view.cell }, "replaceState");
}

function chosenAfter(box, all, chosen, nameOf) {
  return all.filter((one) => (nameOf(one) === box.value ? box.checked : chosen.includes(one)));
}

document.addEventListener("input", ({ target }) => {
  if (target.name === "column") {
    const columns = chosenAfter(target, data.columns, view.columns, ({ slug }) => slug);
    go(columns.length ? { columns } : {});
  } else if (target.name === "verdict") {
    go({ row: "", verdict: chosenAfter(target, data.marks, view.verdict, ({ name }) => name) });
  } else if (target.id === "was" || target.id === "is") {
    go({ was: byId("was").value, is: byId("is").value });
  } else {
    // Back undoes a whole search, and not each of its letters.
    const how = target.id === "search" && view.q ? "replaceState" : "pushState";
    const ticked = { differ: byId("differ").checked, correct: byId("correct").checked };
    go({ row: "", q: byId("search").value, workload: byId("workload").value, ...ticked }, how);
  }
});

document.addEventListener("click", (event) => {
  const control = event.target.closest("a, button");
  const { only, jump, then, opens } = control?.dataset ?? {};
  if (only !== undefined) go({ columns: data.columns.filter(({ slug }) => !only || slug === only) });
  const isPlainClick = !(event.ctrlKey || event.metaKey || event.shiftKey);
  if (!isPlainClick || !(jump || then || opens !== undefined)) return;
  // A plain link to a section would take the view out of the address.
  event.preventDefault();
  if (!jump) follow(control);
  if (jump || then) jumpTo(jump ?? then);
});

byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("detail").addEventListener("close", () => view.in && !byId("detail").open && leaveDialog());
for (const id of ["differences", "accuracy"]) byId(id)?.addEventListener("toggle", drawLists);
document.addEventListener("focusin", keepFocusInSight);
addEventListener("hashchange", show);
addEventListener("pageshow", setControls); // A browser restores a form's values after Back.
show();
