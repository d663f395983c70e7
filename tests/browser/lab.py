"""A JupyterLab of our own on loopback, and a browser to read the book in it."""

import ast
import json
import os
import secrets
import shutil
import socket
import subprocess
import symtable
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
PATIENCE = 180  # seconds: a first run compiles the solvers, perhaps on a busy machine
SETTINGS = {
    # Cells out of sight stay in the page, so that they can be counted, but are not painted.
    "notebook-extension/tracker": {"windowingMode": "contentVisibility"},
    "docmanager-extension/plugin": {"autosave": False},
    "apputils-extension/notification": {"fetchNews": "false"},
}
FOLDERS = (
    "HOME IPYTHONDIR MPLCONFIGDIR JUPYTER_CONFIG_DIR JUPYTER_DATA_DIR JUPYTER_RUNTIME_DIR "
    "JUPYTERLAB_SETTINGS_DIR JUPYTERLAB_WORKSPACES_DIR XDG_CACHE_HOME XDG_CONFIG_HOME"
)
PANEL = "window.jupyterapp.shell.currentWidget"
CLOSE_NOTEBOOKS = """async () => {
    const { serviceManager, shell } = window.jupyterapp;
    await serviceManager.sessions.shutdownAll();
    for (const panel of [...shell.widgets("main")]) if (panel.sessionContext) panel.dispose();
}"""
ERRORS = (
    ".jupyter-widgets-error-widget, [data-mime-type='application/vnd.jupyter.stderr']"
)


def find_chromium() -> str | None:
    names = "chromium", "chromium-browser", "google-chrome"
    return next(filter(None, map(shutil.which, names)), None)


@dataclass
class Notebook:
    """An open notebook. Cells are numbered from 0, text cells included."""

    page: Page
    code: dict[int, str]

    def cell(self, index: int) -> Locator:
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index)

    def find(self, *texts: str) -> list[int]:
        """The code cells that hold any of `texts`."""
        return [k for k, code in self.code.items() if any(t in code for t in texts)]

    def run(self, *cells: int) -> None:
        """Run these cells in turn, and wait for each to end."""
        for index in cells:
            self.page.evaluate(
                f"""async index => {{
                    {PANEL}.content.activeCellIndex = index;
                    {PANEL}.content.deselectAll();
                    await Promise.race([
                        window.jupyterapp.commands.execute("notebook:run-cell"),
                        new Promise((_, fail) =>
                            setTimeout(fail, {1000 * PATIENCE}, `cell ${{index}} hangs`)),
                    ]);
                }}""",
                index,
            )

    def printed(self, index: int) -> str:
        """Run a cell, and give what it printed.

        This asks the notebook's model, which is complete when the run ends.
        The page gets an empty box at first, and the text in a later frame.
        """
        self.run(index)
        outputs = self.page.evaluate(
            f"index => {PANEL}.content.model.cells.get(index).outputs.toJSON()", index
        )
        assert [output.get("name") for output in outputs] == ["stdout"], outputs
        return "".join(outputs[0]["text"]).strip()

    def run_with_needs(self, *cells: int) -> None:
        """Run the first code cell, these cells, and those that define the names in them."""
        chosen, wanted = [], set[str]()
        for index in sorted(self.code, reverse=True):
            reads, writes = _names(self.code[index])
            if index in cells or index == min(self.code) or writes & wanted:
                chosen.append(index)
                wanted = (wanted - writes) | reads
        self.run(*reversed(chosen))

    def command(self, name: str, **arguments: str) -> None:
        self.page.evaluate(
            "async call => { await window.jupyterapp.commands.execute(...call); }",
            [name, arguments],
        )

    def save_with_keys(self) -> None:
        """Press Ctrl+S wherever the focus is, and wait for the file to be written."""
        with self.page.expect_response(
            lambda reply: (
                reply.request.method == "PUT" and "/api/contents/" in reply.url
            )
        ):
            self.page.keyboard.press("ControlOrMeta+s")

    def errors(self) -> list[str]:
        """Tracebacks, warnings and broken widgets that a reader can see."""
        broken = self.page.locator(".jp-OutputArea-output:visible").filter(
            has_text="Error displaying widget"
        )
        return self.page.locator(ERRORS).or_(broken).all_text_contents()


@dataclass
class Lab:
    browser: Browser
    url: str
    token: str
    root: Path  # holds the copies of the notebooks; more can be written to it

    def write(self, name: str, *cells: str | nbformat.NotebookNode) -> str:
        """Make a notebook, and return its name. A string is a code cell."""
        made = [
            nbformat.v4.new_code_cell(c) if isinstance(c, str) else c for c in cells
        ]
        book = nbformat.v4.new_notebook(cells=made)
        book.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(book, self.root / name)
        return name

    @contextmanager
    def window(self) -> Iterator[Page]:
        """JupyterLab, freshly loaded in a 1280-pixel window."""
        page = self.browser.new_page(viewport={"width": 1280, "height": 1000})
        page.set_default_timeout(1000 * PATIENCE)
        expect.set_options(timeout=1000 * PATIENCE)
        with closing(page):
            workspace = secrets.token_hex(4)
            page.goto(f"{self.url}/lab/workspaces/{workspace}?token={self.token}")
            page.wait_for_function("() => window.jupyterapp?.restored.then(() => true)")
            yield page

    @contextmanager
    def open(self, name: str, page: Page | None = None) -> Iterator[Notebook]:
        """The notebook with this file name and a new kernel, in `page` or in a new window."""
        cells = json.loads((self.root / name).read_text(encoding="utf-8"))["cells"]
        code = {
            index: "".join(cell["source"])
            for index, cell in enumerate(cells)
            if cell["cell_type"] == "code"
        }
        with nullcontext(page) if page else self.window() as page:
            notebook = Notebook(page, code)
            try:
                notebook.command("docmanager:open", path=name)
                page.wait_for_function(
                    f"""() => {PANEL}?.sessionContext?.session?.kernel?.status === "idle"
                        && !document.querySelector("#jupyterlab-splash")
                        && document.querySelectorAll(".jp-Cell").length === {len(cells)}"""
                )
                yield notebook
            finally:
                page.evaluate(CLOSE_NOTEBOOKS)


@contextmanager
def running_lab(folder: Path, chromium: str) -> Iterator[Lab]:
    """Serve a copy of the notebooks. The copy, the settings and the log go in `folder`."""
    root, token = folder / "notebooks", secrets.token_hex(16)
    shutil.copytree(NOTEBOOKS, root)
    env = dict(os.environ) | {name: str(folder / name) for name in FOLDERS.split()}
    for name in FOLDERS.split():
        (folder / name).mkdir()
    for plugin, values in SETTINGS.items():
        path = (
            folder / f"JUPYTERLAB_SETTINGS_DIR/@jupyterlab/{plugin}.jupyterlab-settings"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values), encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.port": port,
        "ServerApp.port_retries": 0,
        "ServerApp.root_dir": root,
        "ServerApp.allow_root": True,
        "LabApp.open_browser": False,
        "LabApp.expose_app_in_browser": True,
        "LabApp.extension_manager": "readonly",
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    }
    command = [sys.executable, "-m", "jupyterlab"]
    command += [f"--{name}={value}" for name, value in options.items()]
    log = folder / "server.log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            command, env=env | {"JUPYTER_TOKEN": token}, stdout=output, stderr=output
        )
    try:
        _wait_for(server, port, log)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, env={**env})
            yield Lab(browser, f"http://127.0.0.1:{port}", token, root)
            browser.close()
    finally:
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(30)
        server.kill()


def _wait_for(server: subprocess.Popen[bytes], port: int, log: Path) -> None:
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
            return
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text(encoding='utf-8')}")


def _names(code: str) -> tuple[set[str], set[str]]:
    """The names that a cell takes from earlier cells, and those that it defines."""
    reads, writes = set[str](), set[str]()
    for statement in ast.parse(code).body:
        table = symtable.symtable(ast.unparse(statement), "cell", "exec")
        symbols = table.get_symbols()
        used = {s.get_name() for s in symbols if s.is_referenced()}
        scopes = table.get_children()
        for scope in scopes:
            used |= {s.get_name() for s in scope.get_symbols() if s.is_global()}
            scopes += scope.get_children()
        reads |= used - writes
        writes |= {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    return reads, writes
