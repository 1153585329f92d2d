// The page uses the system's light or dark theme until the reader picks the other one.

const themeButton = byId("theme");
const darkSystem = matchMedia("(prefers-color-scheme: dark)");
const settings = document.documentElement.dataset;

function otherTheme() {
  const isDark = settings.theme ? settings.theme === "dark" : darkSystem.matches;
  return isDark ? "light" : "dark";
}

function labelThemeButton() {
  themeButton.textContent = `${capitalised(otherTheme())} theme`;
}

themeButton.addEventListener("click", () => {
  settings.theme = otherTheme();
  remember({ theme: settings.theme });
  labelThemeButton();
});
if (choices.theme) settings.theme = choices.theme;
darkSystem.addEventListener("change", labelThemeButton);
labelThemeButton();
themeButton.hidden = false;
