import re
import tomllib
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]


def test_the_conda_environment_lists_what_pyproject_does():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))[
        "project"
    ]
    conda = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))
    extras = [
        name
        for extra in project["optional-dependencies"].values()
        for name in extra
        if not name.startswith(project["name"])
    ]
    wanted = [
        f"python{project['requires-python']}",
        "pip",
        *project["dependencies"],
        *extras,
    ]
    *packages, through_pip = conda["dependencies"]

    as_on_pypi = [re.sub("-base|-python", "", n).replace("_", "-") for n in packages]
    assert sorted(as_on_pypi) == sorted(set(wanted))
    assert through_pip == {"pip": ["--editable ."]}
    assert conda["channels"] == ["conda-forge"]


def test_the_examples_in_the_manual_run():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    texts = [page.read_text(encoding="utf-8") for page in pages]
    examples = [
        code
        for text in texts
        for code in re.findall(r"```python\n(.*?)```", text, re.S)
    ]
    assert examples
    for code in examples:
        exec(code, {})
