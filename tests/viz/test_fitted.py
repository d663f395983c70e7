"""`draw_model` on fitted estimators, checked by the data of its artists."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.contour import ContourSet
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from sklearn import svm
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from mlia_svm import RBF, SVC, PegasosClassifier, viz
from mlia_svm.datasets import make_blobs
from tests.viz.drawn import contours, drawn

X, SIGNS = make_blobs()
y = np.where(SIGNS > 0, "dog", "cat")
RAW = pd.DataFrame(X * [100, 0.1] + [2000, 5], columns=["mass", "height"])
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def scaled(*steps):
    return make_pipeline(StandardScaler(), *steps)


@pytest.mark.parametrize(
    ("model", "data"),
    [
        (SVC(kernel="linear"), X),
        (SVC(kernel="poly", coef0=1), X),
        (SVC(kernel=RBF(0.3)), X),
        (SVC(kernel=lambda A, B: A @ B.T), X),
        (svm.SVC(), X),
        (PegasosClassifier(lam=0.1), X),
        (scaled(SVC()), RAW),
        (scaled(PolynomialFeatures(), SVC(kernel="linear")), RAW),
        (GridSearchCV(scaled(SVC()), {"svc__C": [1, 10]}, cv=2), RAW),
    ],
)
def test_it_draws_the_points_the_level_curves_and_the_support_vectors(model, data):
    ax, points = viz.figure(), np.asarray(data)
    viz.draw_model(ax, model.fit(data, y), data, y)
    for label in "cat", "dog":
        assert_allclose(drawn(ax, label), points[y == label])
    assert [level for level, _ in contours(ax)] == [0, -1, 1]
    for level, curve in contours(ax):
        curve = curve if data is X else pd.DataFrame(curve, columns=RAW.columns)
        assert_allclose(model.decision_function(curve), level, atol=0.02)
    assert ax.get_xlabel() == ("first feature" if data is X else "mass")
    best = getattr(model, "best_estimator_", model)
    machine = best[-1] if hasattr(best, "steps") else best
    if hasattr(machine, "support_"):
        assert_allclose(drawn(ax, "support vector"), points[machine.support_])


@pytest.mark.parametrize("machine", [SVC(), svm.SVC()])
def test_the_support_vectors_are_found_without_the_training_data(machine):
    model, ax, other = scaled(machine).fit(RAW, y), viz.figure(), viz.figure()
    rows = machine.support_
    viz.draw_model(ax, model)
    assert_allclose(drawn(ax, "dog"), RAW.iloc[rows[y[rows] == "dog"]])
    viz.draw_model(other, model, X=RAW[::-1], y=y[::-1])
    assert_allclose(drawn(other, "support vector"), RAW.iloc[rows])


def test_a_frame_and_names_for_the_classes_are_kept():
    ax, model = viz.figure(), SVC().fit(csr_array(X), y)
    viz.frame(ax, 3 * X)
    limits = ax.get_xlim()
    viz.draw_model(ax, model, classes=["_low", "$5 or $6"], X=csr_array(X), y=y)
    assert ax.get_xlim() == limits
    assert ax.get_legend_handles_labels()[1][:2] == [" _low", r"\$5 or \$6"]


@pytest.mark.parametrize("model", [SVC(), PegasosClassifier(lam=0.1)])
def test_each_of_three_classes_is_tinted_where_it_is_predicted(model):
    ax, labels = viz.figure(), np.where(X[:, 1] > 1, 7, SIGNS)
    viz.draw_model(ax, model.fit(X, labels), X, labels)
    tints = [c for c in ax.collections if isinstance(c, ContourSet) and c.filled]
    for label, tint in zip((-1, 1, 7), tints, strict=True):
        assert_allclose(drawn(ax, str(label)), X[labels == label])
        inside = tint.get_paths()[0].contains_points(X)
        assert (inside == (model.predict(X) == label)).all()


@pytest.mark.parametrize(
    ("make", "data", "cause"),
    [
        (SVC, (X, y), "not fitted"),
        (lambda: scaled(SVC()), (), "not fitted"),
        (lambda: svm.SVR().fit(X, SIGNS), (), "classifier, got SVR"),
        (lambda: SVC().fit(X[:, [0, 1, 1]], y), (), "2 features.*has 3"),
        (lambda: SVC(kernel="precomputed").fit(X @ X.T, y), (), "precomputed"),
        (lambda: GridSearchCV(SVC(), {}, cv=2, refit=False).fit(X, y), (), "refit"),
        (lambda: PegasosClassifier(lam=0.1).fit(X, y), (), "pass X and y"),
        (lambda: SVC().fit(X, y), (X,), "both X and y"),
        (lambda: SVC().fit(X, y), (X, SIGNS), "labels.*'cat', 'dog'"),
        (lambda: scaled(SVC()).fit(RAW, y), (RAW.iloc[:, ::-1], y), "in that order"),
    ],
)
def test_what_cannot_be_drawn_is_named(make, data, cause):
    model = make()
    with pytest.raises(ValueError, match=cause):
        viz.draw_model(viz.figure(), model, *data)
