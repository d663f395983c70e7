"""Open every page of the site in a phone-sized browser, and report what is wrong."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urldefrag

from playwright.sync_api import Page, Response, Route, sync_playwright

INSPECT = Path(__file__).with_name("inspect_page.js")
INSPECT_DECK = Path(__file__).parent / "slides" / "inspect_deck.js"
PATIENCE = 120_000  # milliseconds, for a busy machine


def website_faults(site: Path, chromium: str) -> list[str]:
    faults: list[str] = []
    found: dict[str, Any] = {}
    with browsing(site, chromium, faults) as (tab, base):
        for path in sorted(site.rglob("*.html")):
            name = path.relative_to(site).as_posix()
            tab.goto(base + name)
            found[name] = inspect(tab)
            faults += [f"{name}: {fault}" for fault in found[name]["faults"]]
    for name, page in found.items():
        for link in page["links"]:
            url, anchor = map(unquote, urldefrag(link))
            file = url.removeprefix(base).partition("?")[0]
            file += "index.html" if url.endswith("/") else ""
            if not url.startswith(base) or not (site / file).is_file():
                faults.append(f"{name}: broken link to {file}")
            elif anchor and file in found and anchor not in found[file]["ids"]:
                faults.append(f"{name}: broken link to {file}#{anchor}")
    return list(dict.fromkeys(faults))


def inspect(tab: Page) -> Any:
    """The faults, links and identifiers of the page or the deck that is open."""
    is_deck = tab.evaluate("'deckReady' in window")
    overflows = tab.evaluate(INSPECT_DECK.read_text("utf-8")) if is_deck else []
    found = tab.evaluate(INSPECT.read_text("utf-8"))
    return found | {"faults": overflows + found["faults"]}


@contextmanager
def browsing(
    site: Path, chromium: str, faults: list[str]
) -> Iterator[tuple[Page, str]]:
    """A tab and the site's address. Errors and outside requests are added to `faults`."""
    with _serving(site) as base, sync_playwright() as playwright:
        # Playwright turns off the browser's own background networking.
        browser = playwright.chromium.launch(executable_path=chromium)
        tab = browser.new_page(viewport={"width": 375, "height": 700})
        tab.set_default_timeout(PATIENCE)

        def report(fault: str) -> None:
            faults.append(f"{tab.url.removeprefix(base)}: {fault}")

        def refuse(route: Route) -> None:
            report(f"requests {route.request.url}, which is outside the site")
            route.abort()

        def receive(response: Response) -> None:
            if response.status >= 400:
                report(f"requests {response.url.removeprefix(base)}, which is missing")

        tab.route(lambda url: not url.startswith(base), refuse)
        tab.on("response", receive)
        tab.on("pageerror", lambda error: report(f"script error: {error}"))
        yield tab, base
        browser.close()


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def _serving(site: Path) -> Iterator[str]:
    """Serve under a folder's name, as GitHub Pages does, so that absolute paths fail."""
    handler = partial(_QuietHandler, directory=str(site.parent))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        finally:
            server.shutdown()
