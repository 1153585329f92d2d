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
const KIND_REMARKS = { expected: ", as expected", allowed: ", which this solution is allowed to get" };
const CRASHED_LATER =
  "The solution crashed only after the interactor had rejected it. The crash did not cause the verdict.";
const panel = byId("panel");

function showRun(place) {
  const run = runAt(place);
  const kase = data.cases[place.kase];
  const { name, short } = data.solutions[place.solution];
  const files = part(kase.files);
  const evidence = (run?.evidence !== LEFT_OUT && run?.evidence) || {};
  const verdict = run && VERDICT_NAMES[run.verdict] + (KIND_REMARKS[run.kind] ?? "");
  const facts = run ? [verdict, run.time, run.memory] : ["Not run"];
  // Where a checker gives no diff, the two files are all that there is to compare.
  const toCompare = run?.verdict === "WA" && !evidence.diff && !evidence.detail && !run.transcript;
  const badge = run && element("b", { class: run.kind }, run.verdict);
  const sections = [
    element(
      "header",
      {},
      element("h2", {}, badge, ` ${short} on ${kase.name}`),
      remark([...facts, name].filter(Boolean).join(" · ")),
    ),
    evidence.message && element("p", {}, evidence.message),
    evidence.rerun && commandBox(evidence.rerun),
    run?.evidence === LEFT_OUT && leftOut("This run's details were"),
    evidence.diff && diffSection(evidence.diff),
    evidence.detail && detailSection(...evidence.detail),
    run?.transcript && transcriptSection(run.transcript),
    evidence.stderr && stderrSection(evidence),
    pictureSection(run, part(kase.picture)),
    fileSection("Input", kase.paths[0], files === LEFT_OUT ? files : files[0]),
    evidence.output && section("Output", evidence.output[1], textBox("Output", evidence.output[0]), toCompare),
    fileSection("Answer", kase.paths[1], files === LEFT_OUT ? files : files[1], toCompare),
  ];
  // The focused element is about to be removed, and the keys must go on working.
  if (byId("details").contains(document.activeElement)) panel.focus({ preventScroll: true });
  byId("details").replaceChildren(...sections.filter(Boolean));
  panel.scrollTop = 0;
  for (const box of panel.querySelectorAll(".from-end")) box.scrollTop = box.scrollHeight;
}

const remark = (words) => element("p", { class: "quiet" }, words);
const leftOut = (subject) => remark(`${subject} left out of this page. Judge this run alone to see more.`);
const scrollable = (title, style) => ({ class: style, tabindex: 0, role: "group", "aria-label": title });
const textBox = (title, text, style = "") => element("pre", scrollable(title, style), text);

// The reader's choice to open or close a section holds from run to run.
function section(title, aside, body, open = true) {
  const summary = element("summary", {}, title, aside && element("span", { class: "quiet" }, ` ${aside}`));
  const details = element("details", {}, summary, ...[body].flat());
  details.open = choices.sections?.[title] ?? open;
  summary.addEventListener("click", () => remember({ sections: { ...choices.sections, [title]: !details.open } }));
  return details;
}

// The path is always given, because the part of the file that matters may not be on the page.
function fileSection(title, path, opening, open) {
  const where = element("p", { class: "path" }, element("code", {}, path));
  if (opening === LEFT_OUT) return section(title, "", [where, leftOut("Its text was")], open);
  if (!opening) return section(title, "", [where, remark("The file could not be read.")], open);
  const [text, amount] = opening;
  return section(title, amount, [where, textBox(title, text)], open);
}

// It is shown whole, because the part of a compiler's output that matters may be at either end.
function detailSection(title, text) {
  return section(capitalised(title), "", textBox(capitalised(title), text, "wrapped whole"));
}

function stderrSection({ stderr, crashedLater }) {
  const box = textBox("End of stderr", stderr, "wrapped from-end");
  if (!crashedLater) return section("End of stderr", "", box);
  return section("A later crash", "after the rejection; not its cause", [remark(CRASHED_LATER), box], false);
}

function transcriptSection(transcript) {
  if (transcript === LEFT_OUT) return leftOut("The transcript was");
  const { lines, complete } = transcript;
  if (!lines.length) return remark("Neither the solution nor the interactor printed anything.");
  const rows = lines.map(([bySolution, text]) => {
    const speaker = bySolution ? "solution" : "interactor";
    return element("tr", { class: speaker }, element("th", { scope: "row" }, speaker), element("td", {}, text));
  });
  const table = element("table", {}, element("tbody", {}, ...rows));
  const box = element("div", scrollable("The transcript", "transcript from-end"), table);
  const amount = `${lines.length.toLocaleString("en")} ${lines.length === 1 ? "line" : "lines"}`;
  const aside = complete ? `complete, ${amount}` : `shortened, ${amount} shown`;
  return section("The transcript", aside, box);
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
