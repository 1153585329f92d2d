// The scripts are joined into one module. Text reaches the page only as text nodes and attributes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const LEFT_OUT = -1;

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

// The data refers to its parts by number; see explorer.py.
const part = (number) => (number === LEFT_OUT ? LEFT_OUT : data.parts[number ?? 0]);

function runAt({ solution, kase }) {
  const numbers = data.runs[solution][kase];
  if (!numbers) return null;
  const [verdict, time, memory, evidence, picture] = numbers.map(part);
  return { verdict, time, memory, evidence, picture, kind: kindOf(verdict, solution) };
}

function kindOf(verdict, solution) {
  if (verdict === "AC") return "passed";
  if (verdict === "JE") return "unjudged";
  return verdict === data.solutions[solution].mustGet ? "intended" : "failed";
}
