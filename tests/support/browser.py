"""Open a written page in a real Chromium."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest
from playwright.sync_api import Page, sync_playwright

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 375, "height": 740}


@dataclass
class Visit:
    page: Page
    errors: list = field(default_factory=list)  # console errors, uncaught exceptions and dialogs
    requests: list = field(default_factory=list)  # all but the page itself and inline data

    def draw_charts(self):
        """Draw the charts that are not yet in view, and count them all."""
        return self.page.evaluate("Promise.all(charts.map(chart => drawChart(chart))).then(all => all.length)")

    @property
    def text(self):
        return self.page.inner_text("body")

    @property
    def scrolls_sideways(self):
        return self.page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


@contextmanager
def opened(path, viewport=DESKTOP, now=None):
    """Yield a Visit to the file, offline. `now` fixes the browser's clock."""
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not installed")
    address = path.resolve().as_uri()
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page(viewport=viewport, offline=True)
        page.set_default_timeout(120_000)
        visit = Visit(page)

        def note_request(request):
            if request.url != address and not request.url.startswith(("data:", "blob:")):
                visit.requests.append(request.url)

        def note_dialog(dialog):
            visit.errors.append(f"dialog: {dialog.message}")
            dialog.dismiss()

        page.on("console", lambda message: visit.errors.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: visit.errors.append(str(error)))
        page.on("dialog", note_dialog)
        page.on("request", note_request)
        if now is not None:
            page.clock.set_fixed_time(now)
        page.goto(address)
        yield visit
