// Keep the reader's choices across a reload, for as long as the tab is open.

// Chromium gives all local files one storage, so the key names the file.
const CHOICES_KEY = `judge:${location.pathname}`;
const choices = loadChoices();

function loadChoices() {
  try {
    return JSON.parse(sessionStorage.getItem(CHOICES_KEY)) ?? {};
  } catch {
    // Storage is refused in a sandboxed frame, or where cookies are blocked.
    return {};
  }
}

function remember(changes) {
  Object.assign(choices, changes);
  try {
    sessionStorage.setItem(CHOICES_KEY, JSON.stringify(choices));
  } catch {
    // The choices then last until the next reload.
  }
}
