"""The numbers that the book gives to what the solutions cite, by label."""

NUMBERS = {
    "eq-functional-margin": "1.2",
    "eq-hinge": "2.2",
    "eq-primal": "2.3",
    "eq-weight-vector": "3.3",
    "eq-dual": "3.4",
    "eq-gap-shares": "3.8",
    "eq-recover-alpha1": "5.2",
    "eq-error": "5.3",
    "eq-curvature": "5.4",
    "eq-gain": "5.5",
    "eq-unclipped": "5.6",
    "eq-clip-bounds": "6.1",
    "eq-clip": "6.2",
    "eq-signed-gradient": "7.1",
    "eq-index-sets": "7.3",
    "eq-bias-bounds": "7.4",
    "eq-optimality": "7.6",
    "eq-b1-b2": "7.7",
    "eq-final-bias": "7.8",
    "prop-working-bias": "7.3",
    "eq-pegasos-step": "13.3",
    "alg-pegasos": "13.1",
}
FORMS = {"eq": "equation ({})", "prop": "proposition {}", "alg": "algorithm {}"}


def cite(label: str) -> str:
    return FORMS[label.partition("-")[0]].format(NUMBERS[label])
