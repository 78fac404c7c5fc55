// What got better and what got worse. The levels and the moves are those of `diff`.

// Those that the reader chose, or else the two that are ticked.
function comparedColumns() {
  const ticked = view.columns.length === 2 ? view.columns : [];
  const chosen = [columnNamed(view.was) ?? ticked[0], columnNamed(view.is) ?? ticked[1]];
  return chosen.map((column) => (column?.levels.length ? column : undefined));
}

function moveList([words, steps], was, is) {
  const hasMoved = ({ index }) => steps.some(([from, to]) => was.levels[index] === from && is.levels[index] === to);
  const rows = functions.filter(hasMoved);
  const lineOf = (row) => [cellLink(row.name, is), small(`${functionLook(row, was).text} → ${functionLook(row, is).text}`)];
  const summary = element("summary", {}, `${rows.length} ${words}`);
  return { count: rows.length, shown: rows.length && element("details", {}, summary, list(rows.map(lineOf))) };
}

function drawChanges() {
  const [was, is] = comparedColumns();
  [byId("was").value, byId("is").value] = [was?.slug ?? "", is?.slug ?? ""];
  const side = (title, isBetter) => {
    const moves = Object.entries(data.moves).filter(([, [[from, to]]]) => to > from === isBetter);
    const lists = moves.map((move) => moveList(move, was, is));
    const heading = element("h3", {}, `${title}: ${lists.reduce((sum, { count }) => sum + count, 0)}`);
    return element("section", { id: title.toLowerCase() }, heading, ...lists.map(({ shown }) => shown));
  };
  byId("moves").replaceChildren(...(was && is ? [side("Better", true), side("Worse", false)] : []));
}
