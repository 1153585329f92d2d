"""Drive headless Chromium and Firefox through the same few methods.

Playwright works only with its own build of Firefox, so Firefox is driven with Marionette.
"""

import json
import shutil
from contextlib import contextmanager

import pytest
from support import PATIENCE_S, wait_until

_CHROMIUM_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
# Marionette's own profile already turns off updates, telemetry and connectivity checks.
_FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "gfx.webrender.software": True,
    "dom.events.testing.asyncClipboard": True,
    "ui.systemUsesDarkTheme": 0,
    # Say that there is a mouse. Otherwise headless Firefox shows the page for a touch screen.
    "ui.primaryPointerCapabilities": 6,
}
_HEIGHT = 800


def _installed(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]}")


@contextmanager
def started_chromium():
    """Yield Playwright's browser, or skip the test."""
    program = _installed("chromium", "chromium-browser")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_CHROMIUM_FLAGS.split())


@contextmanager
def started_firefox(folder):
    """Yield a Marionette session whose profile is in `folder`, or skip the test."""
    program = _installed("firefox-esr", "firefox")
    marionette = pytest.importorskip("marionette_driver.marionette")
    client = marionette.Marionette(
        bin=program,
        app="fxdesktop",
        port=0,
        headless=True,
        prefs=_FIREFOX_PREFERENCES,
        workspace=str(folder),
        gecko_log=str(folder / "firefox.log"),
    )
    try:
        client.start_session()
        yield client
    finally:
        client.cleanup()


class Tab:
    """The checks that tests make on a page. A subclass adds the methods for one browser."""

    def open(self, path, width=1280):
        self.resize(width)
        self.navigate(path.as_uri())
        self.wait_until_shown()
        return self

    def wait_until_shown(self):
        """Wait for the grid, on a page that has one."""
        wait_until(lambda: not self.count("#explorer[hidden]"))

    def each(self, selector, expression):
        """Evaluate `expression` with `it` as each element that the selector finds."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{elements}.map((it) => {expression})")

    def count(self, selector):
        return len(self.each(selector, "0"))

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.each(selector, "it.innerText")]

    def text(self, selector):
        return self.texts(selector)[0]

    @property
    def selected(self):
        return self.text("#panel h2")

    def is_on_screen(self, selector):
        box = self.each(selector, "it.getBoundingClientRect().toJSON()")[0]
        return (
            box["height"] > 0 and box["top"] > -1 and box["bottom"] < self.evaluate("innerHeight")
        )

    def cut_off(self, selector):
        """Return the text of each element whose content is wider than the element."""
        is_cut = "it.scrollWidth > it.clientWidth + 1 && it.innerText"
        return list(filter(None, self.each(selector, is_cut)))


class ChromiumTab(Tab):
    def __init__(self, browser):
        self._page = browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        self._page.set_default_timeout(PATIENCE_S * 1000)

    def close(self):
        self._page.close()

    def navigate(self, address):
        self._page.goto(address)

    def reload(self):
        self._page.reload()
        self.wait_until_shown()

    def resize(self, width):
        self._page.set_viewport_size({"width": width, "height": _HEIGHT})

    def evaluate(self, expression):
        return self._page.evaluate(expression)

    def clipboard(self):
        return self.evaluate("navigator.clipboard.readText()")

    def click(self, selector, index=0):
        self._page.locator(selector).nth(index).click()

    def press(self, *keys):
        for key in keys:
            self._page.keyboard.press(key)


class FirefoxTab(Tab):
    def __init__(self, client):
        self._client = client
        self._first_tab = client.current_window_handle
        client.switch_to_window(client.open(type="tab", focus=True)["handle"])

    def close(self):
        self._client.close()
        self._client.switch_to_window(self._first_tab)

    def navigate(self, address):
        self._client.navigate(address)

    def reload(self):
        self._client.refresh()
        self.wait_until_shown()

    def resize(self, width):
        # The window cannot be narrower than 500 px, but the area that shows the page can.
        self._client.set_window_rect(width=max(width, 500), height=_HEIGHT + 100)
        with self._client.using_context("chrome"):
            self._client.execute_script(f"gBrowser.selectedBrowser.style.maxWidth = '{width}px'")
        wait_until(lambda: self.evaluate("innerWidth") == width)

    def evaluate(self, expression):
        return self._client.execute_script(f"return {expression}", sandbox=None)

    def clipboard(self):
        script = "navigator.clipboard.readText().then(arguments[0])"
        return self._client.execute_async_script(script, sandbox=None)

    def click(self, selector, index=0):
        self._client.find_elements("css selector", selector)[index].click()

    def press(self, *keys):
        from marionette_driver.keys import Keys

        keyboard = self._client.actions.sequence("key", "keyboard")
        for key in keys:
            code = getattr(Keys, key.upper().replace("ARROW", "ARROW_")) if len(key) > 1 else key
            keyboard.key_down(code).key_up(code)
        keyboard.perform()
