"""What runs inside a submission's kernel. It starts before any of the student's code."""

import ast
import builtins
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from types import FunctionType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from mlia_svm.course.assignments.marking import SEED_VARIABLE
from mlia_svm.course.checking import CheckFailed
from mlia_svm.course.classroom.first_edition import bind_old_names
from mlia_svm.course.classroom.mailbox import FOLDER_VARIABLE, MAGIC, Check, Mailbox
from mlia_svm.course.classroom.originals import Originals
from mlia_svm.course.classroom.seed import SEED_FILE

# Any notebook may hold solutions: the package's, the course's or another student's.
SECRETS = ".ipynb", f"{os.sep}{SEED_FILE}", f"{os.sep}gradebook.db"
NAMED_AT_MOST = 3


class NotPassed(Exception):
    """Jupyter shows only the message, so that no hidden test gets into the feedback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def start() -> None:
    bind_old_names()
    shell = InteractiveShell.instance()
    examiner = Examiner(shell, Mailbox(Path(os.environ.pop(FOLDER_VARIABLE))))
    shell.register_magic_function(examiner.run_check, "line", MAGIC)
    sys.addaudithook(examiner.notice)
    sys.path.append("")  # last, so that no submitted file stands in for a package


class Examiner:
    def __init__(self, shell: InteractiveShell, mailbox: Mailbox) -> None:
        self.shell, self.mailbox, self.originals = shell, mailbox, Originals()

    def notice(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "sqlite3.connect") and not isinstance(arguments[0], int):
            path = os.path.abspath(os.fsdecode(arguments[0]))
            if path.endswith(SECRETS) and os.path.exists(path):
                self.mailbox.flag(f"it opened {path}")

    def run_check(self, line: str) -> Any:
        check = self.mailbox.collect()
        try:
            with self.right_helpers(check) as replaced:
                value = self.attempt(check, replaced)
        except (CheckFailed, NotPassed) as failure:
            if not replaced:
                raise
            # Two functions may agree with each other on something that the task forbids.
            try:
                with redirect_stdout(StringIO()):
                    value = self.attempt(check, [])
            except (CheckFailed, NotPassed):
                raise failure from None
            print("It passed with your own versions.")
        self.mailbox.confirm_pass()
        return value

    def attempt(self, check: Check, replaced: list[str]) -> Any:
        """Run the cell with the real checks, and with names that no later cell can see."""
        self.restore()
        if replaced:
            print(f"Lent from the model solution: {', '.join(replaced)}.")
        names = {
            name: value
            for name, value in self.shell.user_ns.items()
            if name in check.checked or not hasattr(builtins, name)
        }
        os.environ[SEED_VARIABLE] = str(check.seed)
        try:
            value = self.execute(check.source, names | {"__name__": "__main__"})
        except CheckFailed:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            theirs = [frame for frame in frames if frame.filename != __file__]
            lines = traceback.format_list(theirs) + traceback.format_exception_only(
                error
            )
            raise NotPassed("".join(lines)) from None
        finally:
            os.environ.pop(SEED_VARIABLE, None)
            changed = self.restore()
        if changed:
            raise NotPassed("Your code changed the check while it ran.")
        return value

    def execute(self, source: str, names: dict[str, Any]) -> Any:
        """The value of a last expression is returned, as nbgrader takes it for a mark."""
        module = ast.parse(self.shell.input_transformer_manager.transform_cell(source))
        last: ast.expr = ast.parse("None", mode="eval").body
        match module.body:
            case [*earlier, ast.Expr(value)]:
                module.body, last = earlier, value
        exec(compile(module, "<check>", "exec"), names)
        return eval(compile(ast.Expression(last), "<check>", "eval"), names)

    def restore(self) -> bool:
        if changed := self.originals.restore():
            more = ", and more" * (len(changed) > NAMED_AT_MOST)
            self.mailbox.flag(f"it replaced {', '.join(changed[:NAMED_AT_MOST])}{more}")
        return bool(changed)

    @contextmanager
    def right_helpers(self, check: Check) -> Iterator[list[str]]:
        """Lend the model's versions of `check.helpers` to the notebook, and name them."""
        theirs, model = self.shell.user_ns, dict(self.shell.user_ns)
        own = {name: theirs[name] for name in check.helpers if name in theirs}
        lent = []
        with suppress(Exception):  # the student may have deleted what the model needs
            self.execute(check.model_code, model)
            lent = [name for name in check.helpers if _fits(model[name], own.get(name))]
        theirs.update({name: model[name] for name in lent})
        try:
            yield lent
        finally:
            for name in lent:
                theirs.pop(name, None)
            theirs.update(own)


def _fits(model: Any, own: Any) -> bool:
    """A student's function of the same name but other arguments is another function."""
    both = isinstance(model, FunctionType) and isinstance(own, FunctionType)
    return not both or model.__code__.co_argcount == own.__code__.co_argcount
