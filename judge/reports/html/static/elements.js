// The scripts are joined into one module. Text reaches the page only as text nodes and attributes.

const byId = (id) => document.getElementById(id);
const packed = Uint8Array.from(atob(byId("data").textContent), (each) => each.charCodeAt(0));
const inflated = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
const data = await new Response(inflated).json();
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
  const [[verdict, kind], time, memory, evidence, picture] = numbers.map(part);
  return { verdict, kind, time, memory, evidence, picture };
}
