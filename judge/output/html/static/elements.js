// Make and find elements. Text reaches the page only as text nodes and attributes.

const byId = (id) => document.getElementById(id);
const capitalised = (words) => words.charAt(0).toUpperCase() + words.slice(1);

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}
