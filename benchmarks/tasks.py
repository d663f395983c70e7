"""What the wide table times: how each library does a task, and whether the answers agree."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from inputs import Data
from linear_solvers import primal
from sklearn.base import is_outlier_detector, is_regressor
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mlia_svm import RBF, Problem, load_file, solve

OURS, SCIKIT_LEARN, INTEL = "mlia_svm", "sklearn.svm", "sklearnex.svm"
PANDAS = "pandas"  # scikit-learn reads no CSV
FILES = TemporaryDirectory()

Call = Callable[[], Any]


class Model:
    """An estimator's name and parameters, which mean the same in each library."""

    def __init__(self, name: str, **parameters: Any) -> None:
        self.name, self.parameters = name, parameters

    def __str__(self) -> str:
        listed = ", ".join(f"{key}={value!r}" for key, value in self.parameters.items())
        return f"{self.name}({listed})"

    def of(self, library: str) -> Any:
        if (self.name, library) == ("PegasosClassifier", SCIKIT_LEARN):
            return SGDClassifier(alpha=self.parameters["lam"], random_state=0)
        kind = getattr(importlib.import_module(library), self.name, None)
        if kind is None:
            return None
        model = kind(**self.parameters)
        if library != OURS and hasattr(model, "cache_size"):
            model.set_params(cache_size=1000)
        return model


class Task:
    def call(self, library: str, data: Data) -> Call | None:
        """What to time, or None if the library cannot do it."""
        raise NotImplementedError

    def is_converged(self, ours: Any) -> bool:
        return True

    def agrees(self, ours: Any, theirs: Any, data: Data) -> bool:
        raise NotImplementedError


_fitted: dict[tuple[str, str, str], Any] = {}  # spares `Predict` a slow peer's fit


class Fit(Task):
    def __init__(self, name: str, **parameters: Any) -> None:
        self.model = Model(name, **parameters)

    def __str__(self) -> str:
        return f"{self.model}.fit"

    def call(self, library: str, data: Data) -> Call | None:
        if (model := self.model.of(library)) is None:
            return None
        _fitted[library, str(self.model), data.name] = model
        return partial(model.fit, data.X, data.y)

    def is_converged(self, ours: Any) -> bool:
        return bool(ours.converged_)

    def agrees(self, ours: Any, theirs: Any, data: Data) -> bool:
        X, y = data.X, data.y
        if isinstance(theirs, SGDClassifier):
            return bool(ours.score(X, y) >= theirs.score(X, y) - 0.01)
        if self.model.name.startswith("Linear"):  # our intercept has no penalty
            mine, peers = (
                primal(model, X, y) - (model.intercept_**2).sum() / 2
                for model in (ours, theirs)
            )
            return bool(mine <= peers * (1 + ours.tol))
        if is_outlier_detector(ours):  # many rows lie on the boundary
            mine, peers = (model.decision_function(X[:300]) for model in (ours, theirs))
            return are_alike(mine, peers, True)
        return are_alike(
            ours.predict(X[:300]), theirs.predict(X[:300]), is_regressor(ours)
        )


class Predict(Task):
    def __init__(self, fit: Fit, rows: int, method: str = "predict") -> None:
        self.fit, self.rows, self.method = fit, rows, method

    def __str__(self) -> str:
        rows = f"{self.rows:,} row" + "s" * (self.rows > 1)
        return f"{self.fit.model}.{self.method}({rows})"

    def call(self, library: str, data: Data) -> Call | None:
        key = library, str(self.fit.model), data.name
        if key not in _fitted:
            if (fit := self.fit.call(library, data)) is None:
                return None
            fit()
        rows = np.arange(self.rows) % len(data.y)
        new = data.X.iloc[rows] if isinstance(data.X, pd.DataFrame) else data.X[rows]
        return partial(getattr(_fitted[key], self.method), new)

    def agrees(self, ours: Any, theirs: Any, data: Data) -> bool:
        if self.method == "predict_proba":  # the folds differ
            return bool(np.abs(ours - theirs).sum(axis=1).mean() < 0.1)
        if self.fit.model.name == "PegasosClassifier":  # its peer stops far sooner
            return bool(np.mean(ours == theirs) >= 0.9)
        is_real = self.method != "predict" or is_regressor(self.fit.model.of(OURS))
        return are_alike(ours, theirs, is_real)


class Solve(Task):
    """The peers fit an `SVC` to the same problem."""

    def __init__(self, C: float, gamma: float) -> None:
        self.C, self.gamma = C, gamma

    def __str__(self) -> str:
        return f"solve(Problem(C={self.C}, kernel=RBF({self.gamma})))"

    def call(self, library: str, data: Data) -> Call | None:
        X, y = data.X, np.where(data.y > 0, 1, -1)
        if library == OURS:
            return lambda: solve(Problem(X, y, C=self.C, kernel=RBF(self.gamma)))
        return partial(Model("SVC", C=self.C, gamma=self.gamma).of(library).fit, X, y)

    def is_converged(self, ours: Any) -> bool:
        return bool(ours.converged)

    def agrees(self, ours: Any, theirs: Any, data: Data) -> bool:
        return are_alike(
            ours.predict(data.X[:300]), theirs.predict(data.X[:300]), False
        )


class Search(Task):
    """C and gamma, over five folds. The peers run in `GridSearchCV`."""

    def __init__(self, name: str, side: int, scaled: bool = False) -> None:
        self.model, self.side, self.scaled = Model(name), side, scaled

    def __str__(self) -> str:
        scaler = "StandardScaler() + " * self.scaled
        return f"PathSearchCV({scaler}{self.model}, {self.side} × {self.side})"

    def call(self, library: str, data: Data) -> Call | None:
        if (model := self.model.of(library)) is None:
            return None
        gamma = 1 / data.X.shape[1] / (1 if self.scaled else data.X.var())
        grid = {
            "C": np.logspace(-1, 2, self.side),
            "gamma": gamma * np.logspace(-1.5, 0.5, self.side),
        }
        if self.scaled:
            model = make_pipeline(StandardScaler(), model)
            grid = {f"{model.steps[-1][0]}__{key}": grid[key] for key in grid}
        ours = f"{OURS}:PathSearchCV"
        kind = pkgutil.resolve_name(ours) if library == OURS else GridSearchCV
        # Start the workers, and let them import the library.
        kind(model, grid, n_jobs=2, cv=2).fit(data.X[:60], np.arange(60) % 2)
        return partial(kind(model, grid, n_jobs=2).fit, data.X, data.y)

    def is_converged(self, ours: Any) -> bool:
        best = ours.best_estimator_
        return bool((best[-1] if self.scaled else best).converged_)

    def agrees(self, ours: Any, theirs: Any, data: Data) -> bool:
        mine, peers = (each.cv_results_["mean_test_score"] for each in (ours, theirs))
        return bool(np.abs(mine - peers).max() < 0.01)


class Load(Task):
    """The peer is `load_svmlight_file`, or pandas' `read_csv`."""

    def __init__(self, suffix: str) -> None:
        self.suffix = suffix

    def __str__(self) -> str:
        return f"load_file('{self.suffix}')"

    def call(self, library: str, data: Data) -> Call | None:
        path = Path(FILES.name, data.name + self.suffix)
        if library == OURS:
            write(path, data)
            return partial(load_file, path)
        peer, read = (
            (PANDAS, read_csv)
            if self.suffix == ".csv"
            else (SCIKIT_LEARN, load_svmlight_file)
        )
        return partial(read, path) if library == peer else None

    def agrees(self, ours: Any, theirs: Any, data: Data) -> bool:
        return all(
            abs(mine - peers).max() <= 1e-12 * abs(peers).max()
            for mine, peers in zip(ours, theirs, strict=True)
        )


def write(path: Path, data: Data) -> None:
    if path.suffix == ".csv":
        table = pd.DataFrame(data.X).add_prefix("x").assign(label=data.y)
        table.to_csv(path, index=False, float_format="%.7g")
    else:
        dump_svmlight_file(data.X, data.y, str(path), zero_based=False)


def read_csv(path: Path) -> tuple[Any, Any]:
    table = pd.read_csv(path)
    return table.iloc[:, :-1].to_numpy(), table.iloc[:, -1].to_numpy()


def are_alike(ours: Any, theirs: Any, is_real: bool) -> bool:
    """Both libraries stop at a tolerance, so a row near a boundary may fall on either side."""
    if is_real:
        return bool(np.abs(ours - theirs).mean() <= 0.02 * np.abs(theirs).mean() + 1e-3)
    return bool(np.mean(ours == theirs) >= 0.97)
