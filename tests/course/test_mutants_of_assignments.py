from tests.course.mutation.measure import demand_the_truth
from tests.course.mutation.subjects import MODEL_SOLUTIONS


def test_every_wrong_mutant_fails_and_few_get_a_false_cause():
    demand_the_truth(MODEL_SOLUTIONS, share=0.02)
