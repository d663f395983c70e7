"""An explorer of a finished search over C and gamma (chapter 16)."""

from collections.abc import Callable, Mapping

import numpy as np
from matplotlib.patches import Rectangle

from mlia_svm.core.checks import Array
from mlia_svm.viz.digits import draw_digits
from mlia_svm.viz.explorer import Explorer, choice
from mlia_svm.viz.style import ORANGE, figure

Cell = tuple[float, float]  # C and gamma


def explore_map(
    X: Array,
    y: Array,
    guesses: Mapping[Cell, Array] | Callable[[float, float], Array],
    errors: Mapping[Cell, int] | None = None,
) -> Explorer:
    """The errors among the cross-validated predictions of each (C, gamma), and their images.

    `guesses` holds those predictions, or is a function that makes them. That needs the `errors`.
    """
    if errors is None:
        if callable(guesses):
            raise ValueError("with a function for the predictions, pass the errors too")
        errors = {cell: int(np.sum(guess != y)) for cell, guess in guesses.items()}
    Cs, gammas = (sorted(set(values)) for values in zip(*errors, strict=True))
    wrong = np.array([[errors[C, gamma] for gamma in gammas] for C in Cs])
    grid, images = figure(2, height=4.2)
    grid.imshow(np.log1p(wrong), "Blues", origin="lower", alpha=0.6, aspect="auto")
    for (up, across), count in np.ndenumerate(wrong):
        grid.text(across, up, count, ha="center", va="center", size=8)
    grid.set_xticks(range(len(gammas)), [f"{g:g}" for g in gammas], size=8, rotation=45)
    grid.set_yticks(range(len(Cs)), [f"{C:g}" for C in Cs])
    grid.set(xlabel="gamma", ylabel="C", title="cross-validation errors")
    images.set(xlabel="true digit → prediction", ylabel="the first errors")
    draw_digits(images, X[:0], [], 6, 4)
    images.set_aspect("equal")

    def draw(C: float, gamma: float) -> str:
        guess = guesses(C, gamma) if callable(guesses) else guesses[C, gamma]
        misread = np.flatnonzero(guess != y)
        corner = gammas.index(gamma) - 0.5, Cs.index(C) - 0.5
        grid.add_patch(Rectangle(corner, 1, 1, fill=False, color=ORANGE, linewidth=2))
        draw_digits(images, X[misread], [f"{y[k]} → {guess[k]}" for k in misread], 6, 4)
        commonest = np.unique(guess, return_counts=True)[1].max() / len(y)
        return (
            f"C = {C:g}, gamma = {gamma:g}:  {errors[C, gamma]:,} of {len(y):,} misclassified\n"
            f"the commonest prediction is made for {commonest:.0%} of the images"
        )

    row, column = np.unravel_index(wrong.argmin(), wrong.shape)
    return Explorer(
        grid,
        draw,
        "Cross-validation errors over C and gamma, and the digits misclassified at one setting.",
        C=choice("C", Cs, Cs[row]),
        gamma=choice("gamma", gammas, gammas[column]),
    )
