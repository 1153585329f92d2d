// The command that repeats a run, with a button that copies it.

function commandBox(command) {
  // Let a line break between words, but not after the dashes of an option.
  const words = command.split(/(?<= )/).map((word) => element("span", {}, word));
  const text = element("pre", { class: "command" }, ...words);
  const button = element("button", { id: "copy", type: "button", "aria-live": "polite" }, "Copy");
  button.addEventListener("click", async () => {
    button.textContent = (await copy(command, text)) ? "Copied" : "Press Ctrl+C";
  });
  return element("div", { class: "rerun", role: "group", "aria-label": "Run it again" }, text, button);
}

// Copy the command to the clipboard, and return whether that worked. If not, `shown` stays
// selected.
async function copy(command, shown) {
  try {
    await navigator.clipboard.writeText(command);
    return true;
  } catch {
    // A page that is served over plain HTTP has no navigator.clipboard.
    getSelection().selectAllChildren(shown);
    return document.execCommand("copy");
  }
}
