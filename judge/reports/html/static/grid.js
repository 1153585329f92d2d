// The verdict grid. It draws one page of rows at a time, so that its size does not slow it.

const MOST_NAMED_COLUMNS = 14;
// These leave most of the width to the details.
const FEW_SOLUTIONS = 3;
const MOST_CELLS = 3000;
const MOST_ROWS = 100;
const grid = byId("grid");
const scroller = byId("grid-scroller");

const solutionLines = data.solutions.map(({ short, name, duty }, solution) => ({
  label: short, name, duty, place: { solution },
}));
const caseLines = data.cases.map(([name], kase) => ({ label: name, name, place: { kase } }));
// A class has a row for each solution; a few solutions stand side by side.
const bySolution = solutionLines.length > MOST_NAMED_COLUMNS;

let rows = [];
let columns = [];
let pageSize = 1;
let drawnPage = null;
let at = { row: 0, column: 0 };

const placeOf = (row, column) => ({ ...row.place, ...column.place });
const placeAt = ({ row, column }) => placeOf(rows[row], columns[column]);
const kindAt = (place) => runAt(place)?.kind ?? "absent";
const isFailure = (place) => !["passed", "absent"].includes(kindAt(place));
const cellAt = ({ row, column }) => grid.tBodies[0].rows[row % pageSize]?.cells[column + 1];

function applyFilters() {
  const before = rows.length && placeAt(at);
  const wanted = byId("filter").value.trim().toLowerCase();
  const both = bySolution ? [solutionLines, caseLines] : [caseLines, solutionLines];
  const matches = both.map((lines) => lines.filter(({ name }) => name.toLowerCase().includes(wanted)));
  // A filter that names only cases leaves all the solutions, and the other way round.
  [rows, columns] = matches.map((found, side) => (found.length || !matches[1 - side].length ? found : both[side]));
  if (byId("only-failures").checked) {
    rows = rows.filter((row) => columns.some((column) => isFailure(placeOf(row, column))));
    columns = columns.filter((column) => rows.some((row) => isFailure(placeOf(row, column))));
  }
  pageSize = Math.max(5, Math.min(MOST_ROWS, Math.floor(MOST_CELLS / columns.length)));
  drawnPage = null;
  if (rows.length) select((before && positionOf(before)) || { row: 0, column: 0 });
  else drawPage(0);
  byId("next-failure").disabled = !firstWhere(isFailure);
}

function positionOf(place) {
  const holds = (line) => Object.entries(line.place).every(([side, index]) => place[side] === index);
  const position = { row: rows.findIndex(holds), column: columns.findIndex(holds) };
  return Math.min(position.row, position.column) < 0 ? null : position;
}

function drawPage(page) {
  const dense = columns.length > MOST_NAMED_COLUMNS;
  const first = page * pageSize;
  const shown = rows.slice(first, first + pageSize);
  const corner = element("th", { scope: "col" }, bySolution ? "solution" : "case");
  const head = element("tr", {}, corner, ...columns.map((line) => columnHead(line, dense)));
  const body = shown.map((row) =>
    element(
      "tr",
      {},
      element("th", { scope: "row", title: row.name }, row.label, row.duty && element("small", {}, ` ${row.duty}`)),
      ...columns.map((column) => cell(runAt(placeOf(row, column)), dense)),
    ),
  );
  grid.className = dense ? "dense" : "";
  grid.replaceChildren(element("thead", {}, shown.length && head), element("tbody", {}, ...body));
  const paged = rows.length > pageSize;
  const [from, to, all] = [first + 1, first + shown.length, rows.length].map((each) => each.toLocaleString("en"));
  const range = `${bySolution ? "Solutions" : "Cases"} ${from}–${to} of ${all}`;
  byId("range").textContent = rows.length ? (paged ? range : "") : "No run matches.";
  Object.assign(byId("previous-page"), { hidden: !paged, disabled: page === 0 });
  Object.assign(byId("next-page"), { hidden: !paged, disabled: first + pageSize >= rows.length });
  drawnPage = page;
}

function columnHead({ label, name, duty }, dense) {
  const words = dense ? [label] : label.split(/(?<=[_/-])/).flatMap((word) => [word, element("wbr", {})]);
  return element("th", { scope: "col", title: name }, element("span", {}, ...words), duty && element("small", {}, duty));
}

function cell(run, dense) {
  if (!run) return element("td", { "aria-label": "not run" }, "–");
  // A failure that is expected is in brackets, so that the tint is not all that tells it apart.
  const words = { passed: dense ? "✓" : `✓ ${run.time}`, expected: `(${run.verdict})` };
  return element("td", { class: run.kind }, words[run.kind] ?? run.verdict);
}

function select({ row, column }, focus = false) {
  const within = (index, lines) => Math.max(0, Math.min(lines.length - 1, index));
  at = { row: within(row, rows), column: within(column, columns) };
  const page = Math.floor(at.row / pageSize);
  if (page !== drawnPage) drawPage(page);
  const last = grid.querySelector("[aria-selected]");
  const chosen = cellAt(at);
  chosen.setAttribute("aria-selected", "true");
  chosen.tabIndex = 0;
  if (focus) chosen.focus({ preventScroll: true });
  if (last !== chosen) for (const name of ["aria-selected", "tabindex"]) last?.removeAttribute(name);
  bringIntoView(chosen);
  if (focus) chosen.scrollIntoView({ block: "nearest", inline: "nearest" });
  showRun(placeAt(at));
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

function nextWhere(test, step = 1, from = at.row * columns.length + at.column) {
  const size = rows.length * columns.length;
  for (let distance = 1; distance <= size; distance++) {
    const index = (from + step * distance + size) % size;
    const position = { row: Math.floor(index / columns.length), column: index % columns.length };
    if (test(placeAt(position))) return position;
  }
  return null;
}

const firstWhere = (test) => nextWhere(test, 1, -1);

const MOVES = {
  ArrowUp: () => ({ ...at, row: at.row - 1 }),
  ArrowDown: () => ({ ...at, row: at.row + 1 }),
  ArrowLeft: () => ({ ...at, column: at.column - 1 }),
  ArrowRight: () => ({ ...at, column: at.column + 1 }),
  PageUp: () => ({ ...at, row: at.row - 20 }),
  PageDown: () => ({ ...at, row: at.row + 20 }),
  Home: (far) => ({ row: far ? 0 : at.row, column: 0 }),
  End: (far) => ({ row: far ? Infinity : at.row, column: Infinity }),
  n: () => nextWhere(isFailure),
  p: () => nextWhere(isFailure, -1),
};

grid.addEventListener("keydown", (event) => {
  const move = MOVES[event.key] ?? MOVES[event.key.toLowerCase()];
  const far = event.ctrlKey && ["Home", "End"].includes(event.key);
  if ((event.ctrlKey && !far) || event.metaKey || event.altKey) return;
  if (event.key === "Enter" || event.key === " ") panel.focus();
  else if (move) select(move(far) ?? at, true);
  else return;
  event.preventDefault();
});
grid.addEventListener("click", ({ target }) => {
  if (target.tagName !== "TD") return;
  select({ row: drawnPage * pageSize + target.parentNode.sectionRowIndex, column: target.cellIndex - 1 }, true);
  if (panel.offsetTop > byId("verdicts").offsetTop) panel.scrollIntoView();
});
panel.addEventListener("keydown", ({ key }) => key === "Escape" && rows.length && select(at, true));
byId("filter").addEventListener("input", applyFilters);
byId("only-failures").addEventListener("change", applyFilters);
byId("next-failure").addEventListener("click", () => select(nextWhere(isFailure)));
byId("previous-page").addEventListener("click", () => select({ ...at, row: (drawnPage - 1) * pageSize }));
byId("next-page").addEventListener("click", () => select({ ...at, row: (drawnPage + 1) * pageSize }));
for (const link of document.querySelectorAll("a[data-solution]")) {
  link.addEventListener("click", () => {
    const isOwn = (place) => place.solution === Number(link.dataset.solution);
    byId("filter").value = "";
    byId("only-failures").checked = false;
    applyFilters();
    select(firstWhere((place) => isOwn(place) && isFailure(place)) ?? firstWhere(isOwn));
  });
}

byId("explorer").classList.toggle("few", solutionLines.length <= FEW_SOLUTIONS);
byId("explorer").hidden = false;
applyFilters();
select(firstWhere((place) => ["failed", "unjudged"].includes(kindAt(place))) ?? firstWhere(isFailure) ?? at);
