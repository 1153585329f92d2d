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
  // If the checker gives no diff, the reader has to compare the output with the answer.
  const openFiles = run?.verdict === "WA" && !evidence.diff && !evidence.detail && !run.transcript;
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
    evidence.diagnosis && textBox("Diagnosis", evidence.diagnosis, "wrapped whole"),
    run?.evidence === LEFT_OUT && leftOut("This run's details were"),
    evidence.diff && diffSection(evidence.diff),
    evidence.detail && detailSection(...evidence.detail),
    run?.transcript && transcriptSection(run.transcript),
    evidence.stderr && stderrSection(evidence),
    pictureSection(run, part(kase.picture)),
    fileSection("Input", kase.paths[0], files === LEFT_OUT ? files : files[0]),
    evidence.output && section("Output", evidence.output[1], textBox("Output", evidence.output[0]), openFiles),
    fileSection("Answer", kase.paths[1], files === LEFT_OUT ? files : files[1], openFiles),
  ];
  // The focused element is about to be removed, so move the focus to keep the keys working.
  if (byId("details").contains(document.activeElement)) panel.focus({ preventScroll: true });
  byId("details").replaceChildren(...sections.filter(Boolean));
  panel.scrollTop = 0;
  for (const box of panel.querySelectorAll(".from-end")) box.scrollTop = box.scrollHeight;
}

const remark = (text) => element("p", { class: "quiet" }, text);
const leftOut = (subject) => remark(`${subject} left out of this page. Judge this run alone to see more.`);
const scrollable = (title, style) => ({ class: style, tabindex: 0, role: "group", "aria-label": title });
const textBox = (title, text, style = "") => element("pre", scrollable(title, style), text);

// A section that the reader opens or closes stays that way for other runs.
function section(title, note, body, open = true) {
  const summary = element("summary", {}, title, note && element("span", { class: "quiet" }, ` ${note}`));
  const details = element("details", {}, summary, ...[body].flat());
  details.open = choices.sections?.[title] ?? open;
  summary.addEventListener("click", () => remember({ sections: { ...choices.sections, [title]: !details.open } }));
  return details;
}

// Always show the path, because the important part of the file may not be on the page.
function fileSection(title, path, fileStart, open) {
  const pathLine = element("p", { class: "path" }, element("code", {}, path));
  if (fileStart === LEFT_OUT) return section(title, "", [pathLine, leftOut("Its text was")], open);
  if (!fileStart) return section(title, "", [pathLine, remark("The file could not be read.")], open);
  const [text, amount] = fileStart;
  return section(title, amount, [pathLine, textBox(title, text)], open);
}

// Show all of the text, because the important part of a compiler's output may be at either end.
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
  const note = complete ? `complete, ${amount}` : `shortened, ${amount} shown`;
  return section("The transcript", note, box);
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
  if (!picture || picture === LEFT_OUT) return data.hasVisualizer && leftOut("The picture was");
  if (picture.error) return remark(`No picture: ${picture.error}`);
  const { width, height, title } = picture;
  const alt = title || "The visualizer's picture";
  const image = element("img", { src: imageAddress(picture), width, height, alt });
  const answerNote = run?.verdict === "AC" ? "of the answer" : "of the answer, not of this run";
  return section("Picture", run?.picture ? "of this output" : answerNote, element("figure", {}, image));
}

// An SVG that is shown as an image cannot run scripts or load anything, but it can if the reader
// opens it in a new tab. Wrapping it in our own SVG keeps it an image there too.
function imageAddress({ svg, width, height }) {
  const address = (bytes) => `data:image/svg+xml;base64,${btoa(bytes)}`;
  const size = `viewBox="0 0 ${width} ${height}"`;
  const inner = `<image width="${width}" height="${height}" href="${address(svg)}"/>`;
  return address(`<svg xmlns="http://www.w3.org/2000/svg" ${size}>${inner}</svg>`);
}
