// Keeps the address, the controls and what is drawn in step.
const boxes = (name) => [...document.querySelectorAll(`input[name=${name}]`)];
let drawn = null;

function setControls() {
  for (const box of boxes("column")) box.checked = view.columns.some(({ slug }) => slug === box.value);
  for (const box of boxes("verdict")) box.checked = view.verdict.some(({ name }) => name === box.value);
  if (byId("search").value !== view.q) byId("search").value = view.q;
  byId("workload").value = view.workload;
  byId("differ").checked = view.differ;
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
    for (const draw of [drawWorkloads, drawCauses, drawMatrix, drawLists]) draw();
  }
  if (view.row !== earlierRow) {
    rowFor(view.row)?.scrollIntoView({ block: "center", inline: "start" });
    rowFor(view.row)?.querySelector("button, a").focus({ preventScroll: true });
  }
  drawDialog();
}

function go(changes, how = "pushState") {
  history[how](null, "", addressOf(changes));
  show();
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
  } else {
    // Back undoes a whole search, and not each of its letters.
    const how = target.id === "search" && view.q ? "replaceState" : "pushState";
    go({ row: "", q: byId("search").value, workload: byId("workload").value, differ: byId("differ").checked }, how);
  }
});

document.addEventListener("click", (event) => {
  const { only, jump, then } = event.target.dataset;
  if (only !== undefined) go({ columns: data.columns.filter(({ slug }) => !only || slug === only) });
  if (jump || then) {
    // A plain link to a section would take the view out of the address.
    event.preventDefault();
    if (then) history.pushState(null, "", event.target.href), show();
    const section = byId(jump ?? then);
    if (section.tagName === "DETAILS") section.open = true;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  }
});

byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("detail").addEventListener("close", () => view.in && !byId("detail").open && go(NO_DIALOG));
for (const id of ["differences", "accuracy"]) byId(id)?.addEventListener("toggle", drawLists);
document.addEventListener("focusin", keepFocusInSight);
addEventListener("hashchange", show);
addEventListener("pageshow", setControls); // A browser restores a form's values after Back.
show();
