"""The panels for a solver of the dual."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlia_svm import smo
from mlia_svm.core import (
    Linear,
    Model,
    SetStep,
    WorkingSetStep,
    certify,
    kkt_violation,
)
from mlia_svm.core.checks import Array
from mlia_svm.core.verification import certify_margins
from mlia_svm.viz.debugger.recordings import DualRecording
from mlia_svm.viz.debugger.stage import Stage, frame_margins, number, place_margins
from mlia_svm.viz.plane import draw_line, draw_regions
from mlia_svm.viz.style import GREEN, GREY, INK, ORANGE, PURPLE

SETS = "α = 0", "free", "bounded"


class DualView:
    """The data, the two objectives and the three sets. SMO's view replaces the last."""

    layout = [["data", "step"], ["data", "values"]]

    def __init__(self, recording: DualRecording, names: Sequence[str]) -> None:
        self.recording, self.problem = recording, recording.problem
        # The others never look at theirs, so every panel shows their final bias.
        method = recording.run.solution.method
        self.uses_working_bias = method in ("simplified", "platt", "incas")
        self.stage = Stage(self.problem, names, self.layout)
        self._frame_values()
        self.frame_step()

    def events(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {"a point changes set": []}
        alpha = np.zeros(self.problem.n)
        for t, step in enumerate(self.recording.run, 1):
            rows = list(step.rows)
            before = self.sets(alpha[rows])
            step.apply(alpha)
            changed = (before != self.sets(alpha[rows])).any()
            for kind in ["a point changes set"] * int(changed) + self.kinds(step):
                found.setdefault(kind, []).append(t)
        return found

    def kinds(self, step: Any) -> list[str]:
        return [step.reason]

    def sets(self, alpha: Array) -> Array:
        return (alpha > 0).astype(int) + (alpha >= self.problem.C)

    def draw(self, t: int) -> tuple[str, list[str]]:
        """Draw the state after step t, and return its readout and the lines that explain it."""
        problem, stage, model = self.problem, self.stage, self.recording.model(t)
        y, alpha, f = problem.y, model.alpha, model.decision_function(problem.X)
        b_i, w_squared = (
            smo.signed_gradient(model.b, f - y),
            (alpha * y) @ (f - model.b),
        )
        final = smo.final_bias(b_i, y, alpha, problem.C)
        m = y * (f - model.b + final)
        certificate = certify_margins(alpha, y, problem.C, m, w_squared)
        if self.uses_working_bias:
            m = y * f
        elif t:
            model = Model(problem, alpha, final)
        violating = kkt_violation(alpha, m, problem.C) > self.recording.run.solution.tol

        places = stage.draw_points(m)
        if stage.flat and isinstance(problem.kernel, Linear):
            draw_line(stage.data, model.w, model.b)
        elif stage.flat:
            draw_regions(stage.data, model, resolution=50)
        stage.mark(places[violating], "violates KKT", "h", 230, PURPLE)
        rows = self.chosen(self.recording.step(t)) if t else []
        stage.mark(places[rows], "chosen", "D", 300, GREEN)
        stage.axes["values"].axvline(t, color=INK, linestyle="-", linewidth=1)
        start = ["The start: every multiplier is 0, and so is b."]
        lines = self.draw_step(t, model, m, b_i) if t else start
        counts = np.bincount(self.sets(alpha), minlength=3)
        readout = (
            f"{self.recording.run.solution.method}, after step {t:,} of {len(self.recording):,}:  "
            f"P = {number(certificate.primal)},  D = {number(certificate.dual)},  "
            f"b = {number(model.b)}\n"
            f"support vectors: {counts[1]} free, {counts[2]} bounded;  "
            f"{counts[0]} with α = 0;  KKT violations: {violating.sum()}"
        )
        return readout, lines

    def chosen(self, step: SetStep | WorkingSetStep) -> list[int]:
        entering = getattr(step, "entering", None)
        return list(step.rows) if entering is None else [entering]

    def frame_step(self) -> None:
        ax, C = self.stage.axes["step"], self.problem.C
        top = min(C, 1.1 * self.recording.largest or C)
        frame_margins(ax)
        left, right = ax.get_xlim()
        ax.plot([left, 1, 1, right], [C, C, 0, 0], "-", color=GREY, lw=5, alpha=0.3)
        ax.set(ylim=(-0.08 * top, 1.08 * top), ylabel="multiplier")

    def draw_step(self, t: int, model: Model, m: Array, b_i: Array) -> list[str]:
        """The three sets against the KKT conditions, and the way that each multiplier came."""
        ax, step, stage = self.stage.axes["step"], self.recording.step(t), self.stage
        alpha = model.alpha
        old, sets = self.recording.model(t - 1), self.sets(alpha)
        across, rows = place_margins(m), list(step.rows)
        for kind, (marker, colour) in enumerate(
            [(".", GREY), ("o", GREEN), ("s", INK)]
        ):
            points = across[sets == kind], alpha[sets == kind]
            ax.scatter(
                *points, 22, colour, marker=marker, label=SETS[kind], clip_on=False
            )
        ax.vlines(
            across[rows], old.alpha[rows], alpha[rows], ORANGE, label="change in α"
        )

        changes = [
            f"{stage.name(row)} ({SETS[self.sets(old.alpha)[row]]} → {SETS[sets[row]]})"
            for row in np.flatnonzero(self.sets(old.alpha) != sets)[:4]
        ]
        ending = (
            step.reason[0].upper()
            + step.reason[1:]
            + ("." if not changes else f": {', '.join(changes)}.")
        )
        k = getattr(step, "entering", None)
        if k is None:
            return [
                f"{len(rows)} multipliers moved, and D rose by {number(step.gain)}.",
                ending,
            ]
        # The free set has no errors, so E is measured from its first point.
        ends = [k, rows[0]]
        E = np.subtract(
            *(old.decision_function(self.problem.X[ends]) - self.problem.y[ends])
        )
        length = f"{number(abs(E))} / {number(step.eta)}"
        length += (
            f" = {number(abs(E) / step.eta)}"
            if step.eta > 0
            else ", so D has no maximum this way"
        )
        carried_on = t > 1 and self.recording.step(t - 1).reason.startswith(
            "a variable"
        )
        why = "has not yet reached margin 1" if carried_on else "violated KKT"
        return [
            f"The entering variable, {stage.name(k)}, {why}. "
            f"The free set, of size {len(rows) - 1}, moved with it.",
            f"Unconstrained step: |E| / η = {length}.  "
            f"Its α went from {number(old.alpha[k])} to {number(alpha[k])}.",
            ending,
        ]

    def _frame_values(self) -> None:
        ax, problem, T = self.stage.axes["values"], self.problem, len(self.recording)
        times = (
            np.arange(T + 1)
            if T <= 100
            else np.unique(np.geomspace(1, T + 1, 80).round().astype(int) - 1)
        )
        certificates = []
        for t in times.tolist():
            alpha = self.recording.model(t).alpha
            E = Model(problem, alpha, 0).decision_function(problem.X) - problem.y
            b = smo.final_bias(smo.signed_gradient(0, E), problem.y, alpha, problem.C)
            certificates.append(certify(problem, alpha, b))
        ax.plot(
            times,
            [certificate.primal for certificate in certificates],
            "--",
            color=PURPLE,
        )
        ax.plot(
            times, [certificate.dual for certificate in certificates], "-", color=GREEN
        )
        ax.set(
            ylim=(0, 2.5 * abs(certificates[-1].primal) or 1), ylabel="P (dashed) and D"
        )
        self.stage.frame_time(ax, T)
