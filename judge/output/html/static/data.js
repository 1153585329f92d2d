// Unpack the results that explorer.py wrote into the page.

const packed = Uint8Array.from(atob(byId("data").textContent), (each) => each.charCodeAt(0));
const inflated = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
const data = await new Response(inflated).json();
const LEFT_OUT = -1;

// The data refers to its parts by number.
const part = (number) => (number === LEFT_OUT ? LEFT_OUT : data.parts[number ?? 0]);

// A `place` identifies a run by its solution's index and its case's index. The name `kase` is used
// because `case` is a keyword.
function runAt({ solution, kase }) {
  const numbers = data.runs[solution][kase];
  if (!numbers) return null;
  const [[verdict, kind], time, memory, evidence, picture, transcript] = numbers.map(part);
  return { verdict, kind, time, memory, evidence, picture, transcript };
}

const kindAt = ({ solution, kase }) => part(data.runs[solution][kase][0])?.[1] ?? "absent";
