// Connect the keys, buttons and links to the grid, and restore what the reader chose before.

const CHECKBOXES = ["only-failures", "only-unexpected"];
const NEXT_FAILURE_BUTTONS = ["next-failure", "panel-next-failure"];
const ARROWS = {
  ArrowUp: () => ({ ...selected, row: selected.row - 1 }),
  ArrowDown: () => ({ ...selected, row: selected.row + 1 }),
  ArrowLeft: () => ({ ...selected, column: selected.column - 1 }),
  ArrowRight: () => ({ ...selected, column: selected.column + 1 }),
};
// Outside the grid, these scroll the page as usual.
const JUMPS = {
  PageUp: () => ({ ...selected, row: selected.row - 20 }),
  PageDown: () => ({ ...selected, row: selected.row + 20 }),
  Home: (toCorner) => ({ row: toCorner ? 0 : selected.row, column: 0 }),
  End: (toCorner) => ({ row: toCorner ? Infinity : selected.row, column: Infinity }),
};
const FAILURE_STEPS = { n: 1, p: -1 };

// Select a run, and remember the choice by name, because the page may have other runs after a
// reload.
function choose(position, focus = false) {
  select(position, focus);
  const { solution, kase } = placeAt(selected);
  remember({ run: [data.solutions[solution].name, data.cases[kase].name] });
}

function chosenPlace() {
  const [solution, kase] = [data.solutions, data.cases].map((items, side) =>
    items.findIndex(({ name }) => name === choices.run?.[side]),
  );
  return solution < 0 || kase < 0 ? null : { solution, kase };
}

function onFilterChange() {
  remember({ filter: byId("filter").value, ticked: CHECKBOXES.filter((id) => byId(id).checked) });
  applyFilters(chosenPlace());
  for (const id of NEXT_FAILURE_BUTTONS) byId(id).disabled = !failures.length;
}

function scrollToDetails() {
  const isBelowGrid = panel.offsetTop > byId("verdicts").offsetTop;
  const { top } = panel.getBoundingClientRect();
  if (isBelowGrid || top < 0 || top > innerHeight / 2) panel.scrollIntoView();
}

function goToFailure(step, focus = false) {
  if (!failures.length) return;
  choose(neighbouringFailure(step), focus);
  scrollToDetails();
}

function isGridOnScreen() {
  const { top, bottom } = scroller.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// Handle a key press, and return whether the key was used.
function handleKey({ key, target, ctrlKey, metaKey, altKey }) {
  const inGrid = grid.contains(target);
  const inPanel = panel.contains(target);
  const toCorner = ctrlKey && ["Home", "End"].includes(key);
  if ((ctrlKey && !toCorner) || metaKey || altKey || !rows.length) return false;
  // Inside any other element that scrolls, the arrow keys scroll it as usual.
  const arrowsAreFree = !inPanel && !target.closest(".scroller") && isGridOnScreen();
  const step = FAILURE_STEPS[key.toLowerCase()];

  if (target === byId("filter")) {
    if (key !== "Enter") return false;
    select(selected, true);
  } else if (step) goToFailure(step, !inPanel);
  else if (key in ARROWS && (inGrid || arrowsAreFree)) choose(ARROWS[key](), true);
  else if (key in JUMPS && inGrid) choose(JUMPS[key](toCorner), true);
  else if (inGrid ? key === "Enter" || key === " " : key === "Enter" && target === document.body) {
    panel.focus({ preventScroll: true });
    scrollToDetails();
  } else if (key === "Escape") select(selected, true);
  else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  if (handleKey(event)) event.preventDefault();
});
grid.addEventListener("click", ({ target }) => {
  const clicked = target.closest("td");
  if (!clicked) return;
  choose({ row: drawnPage * pageSize + clicked.parentNode.sectionRowIndex, column: clicked.cellIndex - 1 }, true);
  scrollToDetails();
});
byId("filter").addEventListener("input", onFilterChange);
for (const id of CHECKBOXES) byId(id).addEventListener("change", onFilterChange);
for (const id of NEXT_FAILURE_BUTTONS) byId(id).addEventListener("click", () => goToFailure(1));
byId("back-to-grid").addEventListener("click", () => {
  byId("verdicts").scrollIntoView();
  if (rows.length) select(selected, true);
});
byId("previous-page").addEventListener("click", () => choose({ ...selected, row: (drawnPage - 1) * pageSize }));
byId("next-page").addEventListener("click", () => choose({ ...selected, row: (drawnPage + 1) * pageSize }));
for (const link of document.querySelectorAll("a[data-solution]")) {
  link.addEventListener("click", (event) => {
    // With `#panel` in the address, the "judging has started" page would not reload itself.
    event.preventDefault();
    byId("filter").value = "";
    for (const id of CHECKBOXES) byId(id).checked = false;
    onFilterChange();
    choose(positionOf({ solution: Number(link.dataset.solution), kase: Number(link.dataset.case) }));
    panel.focus({ preventScroll: true });
    scrollToDetails();
  });
}
addEventListener("resize", fitColumns);

const kinds = new Set(data.runs.flatMap((runs, solution) => runs.map((_, kase) => kindAt({ solution, kase }))));
const hasExpectedFailures = kinds.has("expected") || kinds.has("allowed");
byId("filter").value = choices.filter ?? "";
for (const id of CHECKBOXES) byId(id).checked = choices.ticked?.includes(id);
byId("only-unexpected").parentNode.hidden = !hasExpectedFailures && !byId("only-unexpected").checked;
byId("explorer").classList.toggle("few", solutionLines.length <= FEW_SOLUTIONS);
byId("explorer").hidden = false;
onFilterChange();
// The filter from before a reload may match nothing now.
if (!rows.length) showRun(chosenPlace() ?? { solution: 0, kase: 0 });
