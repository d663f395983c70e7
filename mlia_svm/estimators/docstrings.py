"""The text that the docstrings of the estimators share. `documented` puts it in."""

import inspect
from string import Template
from typing import TypeVar

Class = TypeVar("Class", bound=type)

SHARED = {
    "kernel": """
        kernel : {"linear", "poly", "rbf", "sigmoid", "precomputed"} or callable, default="rbf"
            With "precomputed", a row of X holds a point's kernel values with the training
            points. A callable is one of our kernels, such as `RBF(0.1)`, or a function that
            takes two pieces of X and returns a value for each pair of their rows.
        degree : int, default=3
            The power in the "poly" kernel, (gamma x . z + coef0) ^ degree.
        gamma : {"scale", "auto"} or float, default="scale"
            The factor on |x - z|^2 in "rbf", and on x . z in "poly" and "sigmoid". For d
            features, "scale" is 1 / (d X.var()) and "auto" is 1 / d.
        coef0 : float, default=0.0
            The constant that "poly" and "sigmoid" add to gamma x . z.
        """,
    "solver": """
        solver : str, default="auto"
            "auto" is the tuned solver. The book's readable "second_order" and "incas" train
            every estimator, more slowly. "simplified" and "platt" train only `SVC`, with
            equal weights.
        shrinking : bool, default=True
            Whether SMO sets aside the multipliers that seem settled. It changes only the speed.
        cache_size : float, default=200
            Megabytes for kernel rows. They are kept only if that is quicker than computing
            them again.
        verbose : bool, default=False
            Whether to show a progress bar.
        max_iter : int, default=-1
            The most pair steps for each dual problem. With -1 it goes on until `tol` is met,
            or warns that it cannot be.
        warm_start : bool, default=False
            Whether to start from the last fit's multipliers, if X has as many rows as it had
            then. The answer is the same within `tol`. It comes sooner if little has changed.
            Of the readable solvers, only "incas" uses it.
        """,
    "classes": """
        probability : bool, default=False
            Whether to fit `predict_proba` too. That trains five more models, on folds of X.
        class_weight : dict or "balanced", default=None
            A factor on the weights of each class's rows. "balanced" makes it inversely
            proportional to the number of those rows.
        decision_function_shape : {"ovr", "ovo"}, default="ovr"
            With more than two classes, `decision_function` has a column for each class, or
            for each pair of classes. Training is by pairs either way.
        break_ties : bool, default=False
            Whether `predict` settles a tied vote by the scores. If not, the first class wins.
        random_state : int, RandomState or None, default=0
            It seeds the folds of `probability` and the readable solvers.
        """,
    "pairs": """
        classes_ : ndarray of shape (k,)
            The labels, in order. The k (k - 1) / 2 pairs of classes come in the order
            (0, 1), (0, 2), ..., (1, 2), ...
        class_weight_ : ndarray of shape (k,)
            The factor that `class_weight` gave each class.
        n_support_ : ndarray of shape (k,)
            The number of support vectors in each class. They are stored class by class.
        dual_coef_ : ndarray or sparse matrix of shape (k - 1, n_SV)
            Each support vector's signed multiplier against each other class. With two classes,
            a positive score speaks for the second. With more, it speaks for the pair's first.
        coef_ : ndarray or sparse matrix of shape (n_pairs, n_features)
            Each pair's weights. It is read-only, and exists only for the linear kernel.
        intercept_ : ndarray of shape (n_pairs,)
            The constant in each pair's score.
        probA_, probB_ : ndarray of shape (n_pairs,)
            The slope and offset of each pair's sigmoid. They are empty without `probability`.
        n_iter_ : ndarray of shape (n_pairs,)
            The steps that each pair took.
        certificates_ : list of Certificate
            One for each pair. `certificate_` is the worst of them.
        """,
    "single": """
        n_support_ : ndarray of shape (1,)
            The number of support vectors.
        dual_coef_ : ndarray or sparse matrix of shape (1, n_SV)
            The factor on each support vector's kernel value in the score.
        coef_ : ndarray or sparse matrix of shape (1, n_features)
            The weights. It is read-only, and exists only for the linear kernel.
        intercept_ : ndarray of shape (1,)
            The constant in the score.
        n_iter_ : int
            The steps that the solver took.
        """,
    "fitted": """
        support_ : ndarray of shape (n_SV,)
            The rows of X that are support vectors.
        support_vectors_ : ndarray or sparse matrix of shape (n_SV, n_features)
            Those rows themselves. It is empty for a precomputed kernel.
        certificate_ : Certificate
            The primal and dual values, the gap between them, and the largest KKT violation.
        converged_ : bool
            Whether the certificate meets `tol`. If not, `fit` gave a `ConvergenceWarning`.
        fit_status_ : int
            0 if it converged, and 1 if not.
        gamma_ : float or None
            The gamma that was used, or None for a kernel that has none.
        shape_fit_ : tuple of int
            The shape of the training data.
        n_features_in_ : int
            The number of columns of X.
        feature_names_in_ : ndarray of shape (n_features,)
            The names of those columns, if X had names that are all strings.
        """,
    "linear_parameters": """
        fit_intercept : bool, default=True
            Whether the model has an intercept b. Without one it passes through the origin.
        intercept_scaling : float or None, default=None
            With None, b bears no penalty. A number s poses scikit-learn's problem, in which b / s
            is penalised as the weight of one more feature, whose value is always s.
        dual : "auto" or bool, default="auto"
            It has no effect. The method is chosen by its cost, and each reaches the same optimum.
        tol : float, default=1e-4
            The most that the relative duality gap and the largest KKT violation may be. The
            second is a share of the margin, or in regression of the usual residual.
        max_iter : int, default=1000
            The most iterations for one model. Each is a Newton step, or up to ten passes of
            coordinate descent. No fit needs over 1,000, so only a smaller number can stop one
            short.
        warm_start : bool, default=False
            Start from the last fit, if it had the same features and classes. The optimum is the
            same.
        random_state : int, RandomState or None, default=0
            The seed for the order in which coordinate descent visits the rows.
        verbose : int or bool, default=0
            Whether to show a progress bar.
        """,
    "linear_attributes": """
        certificates_ : list of Certificate
            For each model, its objective, a lower bound on the optimum, and the KKT violation.
        certificate_ : Certificate
            The worst of them.
        converged_ : bool
            Whether all of them meet `tol`. If not, `fit` gave a `ConvergenceWarning`.
        n_iter_ : int
            The most iterations that one model took.
        n_features_in_ : int
            The number of columns of X.
        feature_names_in_ : ndarray of shape (n_features,)
            Their names, if X was a DataFrame whose names are all strings.
        """,
}


def documented(estimator: Class) -> Class:
    """Replace each `$name` in the docstring with that entry of `SHARED`."""
    texts = {name: inspect.cleandoc(text) for name, text in SHARED.items()}
    template = Template(inspect.cleandoc(estimator.__doc__ or ""))
    estimator.__doc__ = template.substitute(texts)
    return estimator
