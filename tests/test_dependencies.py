"""Every package that the project imports is declared, in the extra that its importer needs."""

import ast
import json
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
# What a file may import, beside the dependencies. The first prefix that fits decides.
NEEDS = {
    "mlia_svm/pegasos/cluster.py": ["cluster"],
    "mlia_svm/pegasos/recovery.py": ["cluster"],
    "mlia_svm/fast/linear/cluster/workers.py": ["cluster"],
    "mlia_svm/estimators/on_dask.py": ["cluster"],
    "mlia_svm/cli/lab.py": ["book"],
    "mlia_svm/viz": ["book"],
    "mlia_svm/course/classroom": ["course"],
    "mlia_svm/course/sheets/page.py": ["book"],
    "mlia_svm": [],
    "notebooks": ["book"],
    "tools/jupyter_config.py": ["book"],
    **dict.fromkeys(["tools", "tests", "benchmarks"], ["course", "test"]),
}


def declared(entries):
    """These requirements, with the project's own extras written out."""
    for requirement in map(Requirement, entries):
        if requirement.name != PROJECT["name"]:
            yield requirement
        else:
            for extra in requirement.extras:
                yield from declared(EXTRAS[extra])


def code_in(path):
    text = path.read_text("utf-8")
    if path.suffix == ".py":
        yield text
        return
    for cell in json.loads(text)["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code":
            yield source
        else:  # the folded solutions
            yield from re.findall(r"^```python\n(.*?)^```", source, re.S | re.M)


def imports(path):
    for code in code_in(path):
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


@pytest.mark.parametrize(
    "pattern",
    [
        *(f"{top}/**/*.py" for top in ("mlia_svm", "tests", "tools", "benchmarks")),
        "notebooks/[0-9A-Z]*_*.ipynb",
        "notebooks/assignments/*.ipynb",
    ],
)
def test_every_import_is_declared(pattern):
    owners, paths, undeclared = (
        packages_distributions(),
        list(ROOT.glob(pattern)),
        set(),
    )
    # griffe is a package that only requires griffelib, which holds the code.
    owners["griffe"] = ["griffe"]
    for path in paths:
        name = path.relative_to(ROOT).as_posix()
        extras = next(NEEDS[prefix] for prefix in NEEDS if name.startswith(prefix))
        entries = PROJECT["dependencies"] + [e for x in extras for e in EXTRAS[x]]
        allowed = {requirement.name for requirement in declared(entries)}
        for module in set(imports(path)) - sys.stdlib_module_names:
            ours = (ROOT / module).is_dir() or path.with_name(f"{module}.py").is_file()
            packages = set(map(canonicalize_name, owners.get(module, [])))
            if not ours and not allowed & packages:
                undeclared.add((name, module))
    assert paths and undeclared == set()


def test_every_requirement_has_a_lower_bound_that_make_can_pin():
    entries = PROJECT["dependencies"] + [e for x in EXTRAS.values() for e in x]
    lines = (ROOT / "pyproject.toml").read_text("utf-8").splitlines()
    for requirement in declared(entries):
        assert [bound.operator for bound in requirement.specifier] == [">="]
        assert f'    "{requirement}",' in lines
