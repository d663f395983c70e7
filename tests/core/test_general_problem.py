from dataclasses import replace

import numpy as np
import pytest

from mlia_svm import GeneralProblem, Model, Problem, certify
from mlia_svm.core import c_svc, epsilon_svr, formulations, nu_svc, nu_svr, one_class
from mlia_svm.incas import leave_one_out

X, y, z = [[0], [1], [2], [4]], [-1, -1, -1, 1], np.array([0.0, 1, 2, 3])
GOOD = epsilon_svr(z, 1, 0.1)


@pytest.mark.parametrize(
    "pose, message",
    [
        (lambda: epsilon_svr([0, np.nan, 1, 2], 1, 0.1), r"z\[1\] is NaN"),
        (lambda: epsilon_svr(z[:, None], 1, 0.1), "z must be 1-D"),
        (lambda: epsilon_svr(z, -1, 0.1), "C must be a positive"),
        (lambda: epsilon_svr(z, 1, -0.1), "epsilon must be 0 or more"),
        (lambda: epsilon_svr(z[:3], 1, 0.1), "X has 4 rows.*3 points"),
        (lambda: c_svc([0, 0, 1, 1], 1), "labels must be -1 and"),
        (lambda: c_svc([1, 1, 1, 1], 1), "only one class"),
        (lambda: c_svc(y, 1, [1, 2]), "one weight per point"),
        (lambda: nu_svc(y, 0.1, [1, -1, 1, 1]), "weights s must be positive"),
        (lambda: nu_svc(y, 0.6), "largest feasible nu is 0.5"),
        (lambda: nu_svr(z, 1, 0), "nu must be above 0"),
        (lambda: one_class(np.ones(4), 1.5), "at most 1"),
        (lambda: one_class(4, 0.5), "s must be 1-D"),
        (lambda: y, "dual must be a DualProblem"),
        (lambda: formulations.epsilon_svr(z, 0, 0.1), "C and the weights must be"),
        (lambda: formulations.nu_svr(z, 1, 1.5), "nu must be at most 1"),
        (lambda: formulations.nu_svr(z, 1, -0.5), "infeasible"),
        (lambda: formulations.one_class(np.ones(4), 0), "nu must be above 0"),
        (lambda: replace(GOOD, t=GOOD.t * np.nan), "targets t.* is NaN"),
        (lambda: replace(GOOD, t=z), "an entry for each variable"),
        (lambda: replace(GOOD, group=GOOD.group + 1), "groups"),
        (lambda: replace(GOOD, ridge=np.ones(8)), "no ridge"),
    ],
)
def test_bad_input_is_refused_by_cause(pose, message):
    with pytest.raises(ValueError, match=message):
        GeneralProblem(X, pose())


def test_a_problem_is_the_general_one_with_its_dual():
    problem, alpha = Problem(X, y, 2), [0, 0, 0.5, 0.5]
    general = GeneralProblem(X, problem.dual)
    assert certify(general, alpha, -3) == certify(problem, alpha, -3)
    assert certify(problem, alpha, -3).gap == 0


def test_a_regression_worked_by_hand():
    problem = GeneralProblem([[0], [2]], epsilon_svr([0, 3], C=1, epsilon=0.5))
    model = Model.with_final_bias(problem, [0, 0.5, 0.5, 0])
    assert model.coefficients.tolist() == [-0.5, 0.5] and model.b == 0.5
    assert model.predict([[1], [4]]).tolist() == [1.5, 4.5]
    proof = certify(problem, model)
    assert (proof.primal, proof.dual, proof.kkt_violation) == (0.5, 0.5, 0)


def test_a_malformed_model_of_two_groups_is_refused():
    problem = GeneralProblem(X, nu_svr(z, 1, 0.5))
    with pytest.raises(ValueError, match="two multipliers per point"):
        Model(problem, np.zeros(4), (0, 0))
    with pytest.raises(ValueError, match="b must be a pair"):
        Model(problem, np.zeros(8), 0)


def test_the_problem_keeps_its_own_dual():
    dual = epsilon_svr(z, 1, 0)
    problem = GeneralProblem(X, dual)
    dual.t[:] = 7
    assert problem.dual.t.tolist() == [*z, *z]


def test_code_for_classification_refuses_a_regression():
    with pytest.raises(ValueError, match=r"expected a Problem\(X, y\), got General"):
        leave_one_out(GeneralProblem(X, GOOD))
