"""The rows of the wide table. Never tune to one that is held out."""

from typing import NamedTuple

from tasks import Fit, Load, Predict, Search, Solve, Task


class Job(NamedTuple):
    task: Task
    data: str
    is_held_out: bool = False
    has_peers: bool = True


def held_out(task: Task, data: str) -> Job:
    return Job(task, data, is_held_out=True)


SVC, PROBABLE = Fit("SVC"), Fit("SVC", probability=True)
NU_SVC, SVR, NU_SVR = Fit("NuSVC", nu=0.3), Fit("SVR"), Fit("NuSVR")
ONE_CLASS = Fit("OneClassSVM", nu=0.2)
SQUARED, HINGE = Fit("LinearSVC"), Fit("LinearSVC", loss="hinge")
LINEAR_SVR, PEGASOS = Fit("LinearSVR"), Fit("PegasosClassifier", lam=1e-4)
A9A, SPAM = Fit("SVC", C=1, gamma=0.05), Fit("SVC", C=10, gamma=1)

JOBS: dict[str, list[Job]] = {
    "five LIBSVM problems": [
        Job(Fit("SVC", C=2, gamma=2), "svmguide1"),
        Job(A9A, "a9a, part"),
        Job(Fit("SVC", C=5, gamma=0.05), "w8a, part"),
        Job(Fit("SVC", C=4, gamma=0.1), "phishing"),
        Job(Fit("SVC", C=32, gamma=2), "ijcnn1"),
    ],
    "small fits": [
        *(Job(SVC, data) for data in ("iris", "iris, data frame", "wine", "heart")),
        Job(NU_SVC, "breast cancer"),
        *(Job(fit, "diabetes") for fit in (SVR, NU_SVR, ONE_CLASS)),
        held_out(SVC, "moons"),
        held_out(Fit("SVC", kernel="linear"), "breast cancer"),
        held_out(SVC, "german"),
    ],
    "two classes": [
        Job(SPAM, "spam"),
        Job(Fit("SVC", C=100), "noisy, narrow"),
        Job(Fit("SVC", C=10), "noisy"),
        Job(Fit("SVC", kernel="linear"), "a1a"),
        Job(Solve(C=1, gamma=0.1), "heart"),
        Job(Solve(C=10, gamma=0.01), "noisy"),
        held_out(Fit("SVC", kernel="poly"), "splice"),
        held_out(SVC, "mushrooms"),
    ],
    "about ten classes": [
        Job(SVC, "digits"),
        Job(SVC, "usps"),
        held_out(SVC, "26 classes"),
        held_out(SVC, "words, 20 classes"),
    ],
    "many classes": [
        *(Job(SVC, f"{k} classes") for k in (40, 100, 300)),
        held_out(SVC, "150 classes"),
    ],
    "probabilities": [
        *(Job(PROBABLE, data) for data in ("iris", "digits", "usps")),
        held_out(PROBABLE, "26 classes"),
    ],
    "wide rows": [
        Job(SVC, "embeddings"),
        Job(SVC, "embeddings, 8 classes"),
        held_out(Fit("SVC", C=10), "longer embeddings"),
    ],
    "other kernel machines": [
        *(Job(fit, "noisy") for fit in (NU_SVC, ONE_CLASS)),
        *(Job(fit, "Friedman") for fit in (SVR, NU_SVR)),
        Job(ONE_CLASS, "spam"),
        held_out(SVR, "Friedman, narrow"),
        held_out(NU_SVR, "spam, real targets"),
        held_out(NU_SVC, "mushrooms"),
    ],
    "linear machines": [
        *(
            Job(fit, data)
            for data in ("iris", "spam", "a9a", "usps", "noisy, long")
            for fit in (SQUARED, HINGE)
        ),
        *(Job(LINEAR_SVR, data) for data in ("diabetes", "spam, real targets")),
        Job(PEGASOS, "a9a"),
        held_out(SQUARED, "words"),
        held_out(HINGE, "words, 20 classes"),
        held_out(SQUARED, "longer embeddings"),
        held_out(HINGE, "mushrooms"),
    ],
    "predicting one row": [
        *(
            Job(Predict(SVC, 1), data)
            for data in (
                "iris",
                "iris, data frame",
                "digits",
                "300 classes",
                "embeddings",
            )
        ),
        Job(Predict(SPAM, 1), "spam"),
        Job(Predict(A9A, 1, "decision_function"), "a9a, part"),
        Job(Predict(PROBABLE, 1, "predict_proba"), "digits"),
        Job(Predict(NU_SVC, 1), "breast cancer"),
        *(
            Job(Predict(fit, 1), "diabetes")
            for fit in (SVR, NU_SVR, ONE_CLASS, LINEAR_SVR)
        ),
        *(Job(Predict(fit, 1), "a9a") for fit in (SQUARED, PEGASOS)),
        held_out(Predict(SVC, 1), "words, 20 classes"),
        held_out(Predict(SVC, 1, "decision_function"), "26 classes"),
    ],
    "predicting many rows": [
        *(
            Job(Predict(SVC, 2000), data)
            for data in ("iris", "usps", "100 classes", "embeddings")
        ),
        Job(Predict(SPAM, 1000), "spam"),
        Job(Predict(A9A, 3000), "a9a, part"),
        Job(Predict(PROBABLE, 2000, "predict_proba"), "digits"),
        Job(Predict(NU_SVC, 5000), "noisy"),
        Job(Predict(ONE_CLASS, 5000, "decision_function"), "noisy"),
        *(Job(Predict(fit, 5000), "Friedman") for fit in (SVR, NU_SVR)),
        *(Job(Predict(fit, 30_000), "a9a") for fit in (SQUARED, PEGASOS)),
        Job(Predict(LINEAR_SVR, 5000), "spam, real targets"),
        held_out(Predict(SVC, 1000), "words, 20 classes"),
        held_out(Predict(PROBABLE, 100, "predict_proba"), "26 classes"),
    ],
    "searches": [
        Job(Search("SVC", 6), "iris"),
        Job(Search("SVC", 4), "digits"),
        Job(Search("SVC", 6, scaled=True), "breast cancer"),
        Job(Search("SVC", 5), "noisy, short"),
        Job(Search("SVC", 6), "heart"),
        Job(Search("SVC", 6, scaled=True), "wine"),
        held_out(Search("SVC", 3), "splice"),
        held_out(Search("SVR", 4), "Friedman, short"),
        held_out(Search("SVC", 5, scaled=True), "german"),
    ],
    "files": [
        *(Job(Load(".svm"), data) for data in ("iris", "a9a", "spam")),
        *(Job(Load(".csv"), data) for data in ("iris", "noisy, long")),
        held_out(Load(".svm"), "Friedman"),
        held_out(Load(".csv"), "digits"),
    ],
    "too slow for the peers": [
        Job(SVC, "noisy, long", has_peers=False),
        Job(SVC, "noisy, wide", has_peers=False),
        Job(Fit("SVC", C=5, gamma=0.05), "w8a", has_peers=False),
    ],
}
