// Keep the reader's choices across a reload, for as long as the tab is open.

// In Chromium all local files share one storage, so the key includes the file's path.
const CHOICES_KEY = `judge:${location.pathname}`;
const choices = loadChoices();

function loadChoices() {
  try {
    return JSON.parse(sessionStorage.getItem(CHOICES_KEY)) ?? {};
  } catch {
    // Storage is not available in a sandboxed frame, or when cookies are blocked.
    return {};
  }
}

function remember(changes) {
  Object.assign(choices, changes);
  try {
    sessionStorage.setItem(CHOICES_KEY, JSON.stringify(choices));
  } catch {
    // Without storage, the choices last only until the next reload.
  }
}
