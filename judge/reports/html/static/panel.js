// The details of the selected run.

const VERDICT_NAMES = {
  AC: "Accepted",
  WA: "Wrong answer",
  TLE: "Time limit exceeded",
  MLE: "Memory limit exceeded",
  OLE: "Output limit exceeded",
  RTE: "Run-time error",
  CE: "Compile error",
  JE: "Could not be judged",
};
const panel = byId("panel");
// The reader's choice to open or close a section holds from run to run.
const isOpen = {};

function showRun(place) {
  const run = runAt(place);
  const [caseName, filesNumber, pictureNumber] = data.cases[place.kase];
  const { name, short } = data.solutions[place.solution];
  const files = part(filesNumber);
  const evidence = (run?.evidence !== LEFT_OUT && run?.evidence) || {};
  const asExpected = run?.kind === "expected" ? ", as expected" : "";
  const facts = run ? [VERDICT_NAMES[run.verdict] + asExpected, run.time, run.memory] : ["Not run"];
  // Where a checker gives no diff, the two files are all that there is to compare.
  const toCompare = run?.verdict === "WA" && !evidence.diff && !evidence.detail;
  const stderr = evidence.stderr && textSection("End of stderr", [evidence.stderr]);
  const badge = run && element("b", { class: run.kind }, run.verdict);
  const sections = [
    element(
      "header",
      {},
      element("h2", {}, badge, ` ${short} on ${caseName}`),
      remark([...facts, name].filter(Boolean).join(" · ")),
    ),
    evidence.message && element("p", {}, evidence.message),
    run?.evidence === LEFT_OUT && leftOut("This run's details were"),
    evidence.diff && diffSection(evidence.diff),
    evidence.detail && detailSection(...evidence.detail),
    stderr,
    pictureSection(run, part(pictureNumber)),
    files === LEFT_OUT && leftOut("The input and the answer were"),
    files[0] && textSection("Input", files[0]),
    evidence.output && textSection("Output", evidence.output, toCompare),
    files[1] && textSection("Answer", files[1], toCompare),
    evidence.rerun && commandSection(evidence.rerun),
  ];
  panel.replaceChildren(...sections.filter(Boolean));
  panel.scrollTop = 0;
  // The last lines name the error.
  if (stderr) stderr.lastChild.scrollTop = stderr.lastChild.scrollHeight;
}

const remark = (words) => element("p", { class: "quiet" }, words);
const capitalised = (words) => words.charAt(0).toUpperCase() + words.slice(1);
const leftOut = (subject) => remark(`${subject} left out of this page. Judge this run alone to see more.`);

function section(title, aside, body, open = true) {
  const summary = element("summary", {}, title, aside && element("span", { class: "quiet" }, ` ${aside}`));
  const details = element("details", {}, summary, body);
  details.open = isOpen[title] ?? open;
  summary.addEventListener("click", () => (isOpen[title] = !details.open));
  return details;
}

function textSection(title, [text, aside], open) {
  return section(title, aside, element("pre", { tabindex: 0, role: "group", "aria-label": title }, text), open);
}

// The compiler's words or a transcript: the part that matters may be at either end.
function detailSection(title, text) {
  const made = textSection(capitalised(title), [text]);
  made.lastChild.className = "whole";
  return made;
}

// A line may break between words, and not after the dashes of an option.
function commandSection(command) {
  const words = command.split(/(?<= )/).map((word) => element("span", {}, word));
  return section("Run it again", "", element("pre", { class: "command" }, ...words));
}

function diffSection({ line, rows }) {
  const side = (text) =>
    Array.isArray(text)
      ? element("td", {}, text[0], element("mark", {}, text[1]), text[2])
      : element("td", {}, text);
  const row = ([number, ...sides]) =>
    element(
      "tr",
      number === line ? { class: "differs" } : {},
      element("th", { scope: "row" }, `${number === line ? "› " : ""}${number}`),
      ...sides.map(side),
    );
  const titles = ["line", "expected", "actual"].map((title) => element("th", { scope: "col" }, title));
  const head = element("thead", {}, element("tr", {}, ...titles));
  const table = element("table", { class: "diff" }, head, element("tbody", {}, ...rows.map(row)));
  return section("First difference", "· space, → tab, ↵ newline", table);
}

function pictureSection(run, ofAnswer) {
  const picture = run?.picture || ofAnswer;
  if (!picture || picture === LEFT_OUT) return data.draws && leftOut("The picture was");
  if (picture.fault) return remark(`No picture: ${picture.fault}`);
  const { width, height, title } = picture;
  const alt = title || "The visualizer's picture";
  const image = element("img", { src: imageAddress(picture), width, height, alt });
  const ofWhat = run?.verdict === "AC" ? "of the answer" : "of the answer, not of this run";
  return section("Picture", run?.picture ? "of this output" : ofWhat, element("figure", {}, image));
}

// An SVG image runs no script and fetches nothing, but the same file opened in a tab of its own
// would. Inside an SVG of ours, it is an image even then.
function imageAddress({ svg, width, height }) {
  const address = (bytes) => `data:image/svg+xml;base64,${btoa(bytes)}`;
  const size = `viewBox="0 0 ${width} ${height}"`;
  const inner = `<image width="${width}" height="${height}" href="${address(svg)}"/>`;
  return address(`<svg xmlns="http://www.w3.org/2000/svg" ${size}>${inner}</svg>`);
}
