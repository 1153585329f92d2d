// The verdict grid. It draws one page of rows at a time, so that a large grid is still fast.

const MAX_NAMED_COLUMNS = 14;
// With this many solutions or fewer, the details panel gets most of the width.
const FEW_SOLUTIONS = 3;
const MAX_CELLS = 3000;
const MAX_ROWS = 100;
// The grid's CSS classes, from the widest to the narrowest. The first that fits is used.
const LAYOUTS = ["roomy", "tight", "dense"];
const grid = byId("grid");
const scroller = byId("grid-scroller");

const solutionLines = data.solutions.map(({ short, name, expectation }, solution) => ({
  label: short, name, expectation, place: { solution },
}));
const caseLines = data.cases.map(({ name }, kase) => ({ label: name, name, place: { kase } }));
// With many solutions, each solution gets a row. With few, each gets a column.
const bySolution = solutionLines.length > MAX_NAMED_COLUMNS;
const [allRows, allColumns] = bySolution ? [solutionLines, caseLines] : [caseLines, solutionLines];

let filter = null;
let rows = [];
let columns = [];
// The positions of the failures that match the filter, the unexpected ones first.
let failures = [];
let pageSize = 1;
let drawnPage = null;
// The position of the selected cell.
let selected = { row: 0, column: 0 };

const placeOf = (row, column) => ({ ...row.place, ...column.place });
const placeAt = ({ row, column }) => placeOf(rows[row], columns[column]);
const cellAt = ({ row, column }) => grid.tBodies[0].rows[row % pageSize]?.cells[column + 1];

// Draw the runs that match the filter. Select the run `wanted` if it matches, or else the first
// failure.
function applyFilters(wanted) {
  filter = currentFilter();
  rows = matchingLines(allRows, (row) => allColumns.map((column) => placeOf(row, column)), filter);
  columns = matchingLines(allColumns, (column) => rows.map((row) => placeOf(row, column)), filter);
  const matching = rows
    .flatMap((_, row) => columns.map((_, column) => ({ row, column })))
    .filter((position) => filter.matches(placeAt(position)));
  failures = matching
    .map((position) => ({ ...position, rank: rankAt(placeAt(position)) }))
    .filter(({ rank }) => rank < Infinity)
    .sort((a, b) => a.rank - b.rank);
  pageSize = Math.max(5, Math.min(MAX_ROWS, Math.floor(MAX_CELLS / columns.length)));
  drawnPage = null;
  if (rows.length) select((wanted && filter.matches(wanted) && positionOf(wanted)) || failures[0] || matching[0]);
  else drawPage(0);
}

function positionOf(place) {
  const hasPlace = (line) => Object.entries(line.place).every(([side, index]) => place[side] === index);
  return { row: rows.findIndex(hasPlace), column: columns.findIndex(hasPlace) };
}

// Return the failure after the selected run (step 1) or before it (step -1), if there is any.
function neighbouringFailure(step) {
  const distance = ({ row, column }) => row - selected.row || column - selected.column;
  const index = failures.findIndex((each) => distance(each) === 0);
  if (index >= 0) return failures.at((index + step) % failures.length);
  const mostImportant = failures.filter(({ rank }) => rank === failures[0].rank);
  if (step < 0) mostImportant.reverse();
  return mostImportant.find((each) => distance(each) * step > 0) ?? mostImportant[0];
}

function drawPage(page) {
  const first = page * pageSize;
  const shown = rows.slice(first, first + pageSize);
  const corner = element("th", { scope: "col" }, bySolution ? "solution" : "case");
  const head = element("tr", {}, corner, ...columns.map((line) => heading(line, "col")));
  const body = shown.map((row) =>
    element("tr", {}, heading(row, "row"), ...columns.map((column) => cell(placeOf(row, column)))),
  );
  grid.replaceChildren(element("thead", {}, shown.length && head), element("tbody", {}, ...body));
  fitColumns();
  const paged = rows.length > pageSize;
  const [from, to, all] = [first + 1, first + shown.length, rows.length].map((each) => each.toLocaleString("en"));
  const range = `${bySolution ? "Solutions" : "Cases"} ${from}–${to} of ${all}`;
  byId("range").textContent = rows.length ? (paged ? range : "") : "No run matches.";
  Object.assign(byId("previous-page"), { hidden: !paged, disabled: page === 0 });
  Object.assign(byId("next-page"), { hidden: !paged, disabled: first + pageSize >= rows.length });
  drawnPage = page;
}

function fitColumns() {
  for (const layout of columns.length > 2 * MAX_NAMED_COLUMNS ? LAYOUTS.slice(-1) : LAYOUTS) {
    grid.className = layout;
    if (scroller.scrollWidth <= scroller.clientWidth) return;
  }
}

// A name is never cut. It may wrap after punctuation, and inside a very long word.
function heading({ label, name, expectation }, scope) {
  const words = label.split(/(?<=[_/-])/).flatMap((word) => word.match(/.{1,12}(?:.{1,2}$)?/gu));
  const text = element("span", {}, ...words.flatMap((word) => [word, element("wbr", {})]));
  return element("th", { scope, title: name }, element("div", {}, text, expectation && element("small", {}, ` ${expectation}`)));
}

function cell(place) {
  const run = runAt(place);
  const node = run ? element("td", { class: run.kind }, ...cellText(run)) : element("td", { "aria-label": "not run" }, "–");
  node.classList.toggle("unmatched", !filter.isNamed(place));
  return node;
}

function cellText({ kind, verdict, time }) {
  if (kind === "passed") return [element("span", { class: "tick" }, "✓"), element("span", { class: "time" }, ` ${time}`)];
  // An expected or allowed failure is in brackets, so that colour is not the only difference.
  return [FAILURE_RANKS[kind] ? `(${verdict})` : verdict];
}

function select({ row, column }, focus = false) {
  const clamp = (index, lines) => Math.max(0, Math.min(lines.length - 1, index));
  selected = { row: clamp(row, rows), column: clamp(column, columns) };
  const page = Math.floor(selected.row / pageSize);
  if (page !== drawnPage) drawPage(page);
  const last = grid.querySelector("[aria-selected]");
  const chosen = cellAt(selected);
  chosen.setAttribute("aria-selected", "true");
  chosen.tabIndex = 0;
  if (focus) chosen.focus({ preventScroll: true });
  if (last !== chosen) for (const name of ["aria-selected", "tabindex"]) last?.removeAttribute(name);
  bringIntoView(chosen);
  if (focus) chosen.scrollIntoView({ block: "nearest", inline: "nearest" });
  showRun(placeAt(selected));
}

// scrollIntoView would move the whole page too, and leave the cell under a sticky heading.
function bringIntoView(chosen) {
  const box = chosen.getBoundingClientRect();
  const { top, left } = scroller.getBoundingClientRect();
  const corner = grid.rows[0].cells[0].getBoundingClientRect();
  const shift = (pastStart, pastEnd) => Math.min(0, pastStart) || Math.max(0, pastEnd);
  scroller.scrollTop += shift(box.top - corner.bottom, box.bottom - top - scroller.clientHeight);
  scroller.scrollLeft += shift(box.left - corner.right, box.right - left - scroller.clientWidth);
}
