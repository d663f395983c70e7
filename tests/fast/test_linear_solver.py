"""One class against the rest: in stacks, one by one, and in threads."""

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine, make_classification
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from mlia_svm import LinearSVC, PegasosClassifier
from mlia_svm.fast.compiled.threads import thread_count
from mlia_svm.fast.linear import solver, tuning

X, y = load_wine(return_X_y=True)
X = scale(X)
each_machine = pytest.mark.parametrize(
    "options", [{}, {"loss": "hinge"}, {"penalty": "l1"}], ids=str
)


@pytest.fixture
def in_threads(monkeypatch):
    monkeypatch.setattr(tuning, "STACK_ENTRIES", 0)
    monkeypatch.setattr(tuning, "THREADS_FROM_NS", 0)


@each_machine
@pytest.mark.parametrize("size", [2, 3])
def test_a_stack_gives_each_class_its_own_answer(options, size, monkeypatch):
    model = LinearSVC(class_weight={0: 3}, **options)
    monkeypatch.setattr(tuning, "STACK_ENTRIES", size * sum(X.shape))
    coef, proofs = model.fit(X, y).coef_, model.certificates_
    monkeypatch.setattr(tuning, "STACK_ENTRIES", 0)
    assert_allclose(coef, model.fit(X, y).coef_, atol=1e-12)
    for stacked, alone in zip(proofs, model.certificates_, strict=True):
        assert_allclose(stacked.fields, alone.fields, atol=1e-10)


@each_machine
def test_threads_change_no_bit(options, in_threads):
    with threadpool_limits(1):
        alone = LinearSVC(**options).fit(X, y)
    with threadpool_limits(2):
        before, shared = thread_count(), LinearSVC(**options).fit(X, y)
        assert thread_count() == before
    assert_array_equal(shared.coef_, alone.coef_)
    assert shared.certificates_ == alone.certificates_


@pytest.mark.parametrize("failing", range(3))
def test_an_error_in_any_thread_reaches_the_caller(failing, in_threads, monkeypatch):
    def solve(data, problem, *others, original=solver.solve_linear):
        if problem.t[y == failing][0] > 0:
            raise MemoryError
        return original(data, problem, *others)

    monkeypatch.setattr(solver, "solve_linear", solve)
    with threadpool_limits(2):
        before = thread_count()
        with pytest.raises(MemoryError):
            LinearSVC().fit(X, y)
        assert thread_count() == before


@pytest.mark.parametrize("machine", [LinearSVC, PegasosClassifier])
def test_long_vectors_give_the_same_bits_on_two_threads(machine):
    """BLAS would share out their dot products, and add the parts in another order."""
    X, y = make_classification(12_000, 5, random_state=0)
    with threadpool_limits(1):
        alone = machine().fit(X, y)
    with threadpool_limits(2):
        assert machine().fit(X, y).certificate_ == alone.certificate_
