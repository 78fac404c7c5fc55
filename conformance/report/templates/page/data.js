// Unpacks what page_data.py wrote. Only the first block is needed to show the page.
const blocks = new Map();

function block(id) {
  if (!blocks.has(id)) blocks.set(id, JSON.parse(byId(id).textContent));
  return blocks.get(id);
}

const data = block("data");
const markNamed = Object.fromEntries(data.marks.map((mark) => [mark.name, mark]));
const looks = data.looks.map(([name, text, answer]) => ({ ...markNamed[name], text, answer }));
const functions = [];
const cases = [];
data.columns.forEach((column, index) => (column.index = index));
for (const area of data.areas) {
  area.functions = area.functions.map(([name, note, ids]) => {
    const row = { name, note, area, index: functions.length };
    row.cases = ids.map((id, at) => ({ id: id[0] === "/" ? name + id : id, row, index: cases.length + at }));
    functions.push(row);
    cases.push(...row.cases);
    return row;
  });
}
const functionNamed = new Map(functions.map((row) => [row.name, row]));
const caseNamed = new Map(cases.map((one) => [one.id, one]));
for (const index of data.misuses) cases[index].isMisuse = true;

const functionLook = (row, column) => looks[column.functions[row.index]];
const caseLook = (one, column) => looks[column.cases[one.index]];
const columnNamed = (slug) => data.columns.find((column) => column.slug === slug);

// Many cases share a text, so each block stores it once and refers to it by number.
function unpacked({ fields, texts, rows }, one) {
  const numbers = rows[one.index] ?? [];
  const textOf = (number) => [number ?? 0].flat().map((line) => texts[line]).join("\n");
  return Object.fromEntries(fields.map((field, at) => [field, textOf(numbers[at])]));
}

const detailsOf = (column) => block(`column-${column.index}`);
const aboutCase = (one) => unpacked(block("cases"), one);
const resultOf = (one, column) => unpacked(detailsOf(column).results, one);

function fieldOf(packed, one, field) {
  return packed.texts[packed.rows[one.index]?.[packed.fields.indexOf(field)] ?? 0];
}
