// Decide which runs the grid shows, and in what order the failures are visited.

// The rank of each kind of failure. Rank 0 is the most important: a failure that was not expected.
const FAILURE_RANKS = { failed: 0, unjudged: 0, allowed: 1, expected: 2 };
const rankAt = (place) => FAILURE_RANKS[kindAt(place)] ?? Infinity;

const lowerCaseNames = (items) => items.map(({ name }) => name.toLowerCase());
const solutionNames = lowerCaseNames(data.solutions);
const caseNames = lowerCaseNames(data.cases);

// Read the controls above the grid. Each word must be in the name of the run's solution or case.
function currentFilter() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const onlyUnexpected = byId("only-unexpected").checked;
  const onlyFailures = onlyUnexpected || byId("only-failures").checked;
  const isNamed = ({ solution, kase }) =>
    words.every((word) => solutionNames[solution].includes(word) || caseNames[kase].includes(word));
  const hasKind = (place) => !onlyFailures || rankAt(place) < (onlyUnexpected ? 1 : Infinity);
  return { isNamed, onlyFailures, matches: (place) => hasKind(place) && isNamed(place) };
}

// Return the rows or columns in which some run matches. `placesOf` lists the runs of one row or
// column.
function matchingLines(lines, placesOf, filter) {
  const ranked = lines.flatMap((line) => {
    const places = placesOf(line).filter(filter.matches);
    return places.length ? [{ line, isUnexpected: places.some((place) => rankAt(place) === 0) }] : [];
  });
  if (filter.onlyFailures) ranked.sort((a, b) => b.isUnexpected - a.isUnexpected);
  return ranked.map(({ line }) => line);
}
