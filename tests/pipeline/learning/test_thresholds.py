from pipeline.learner.learner import Learner
from pipeline.learning.thresholds import for_fitting_and_testing, with_fitted_threshold
from tests.pipeline.learning.training_data import ScriptedTagger, example, training_context


def fitted(chances, marked):
    unseen = [example(f"{marked} Day {n}.") for n in range(3)]
    return with_fitted_threshold(
        training_context(), Learner(ScriptedTagger(chances)), [], unseen
    ).decoding.threshold


def test_the_threshold_rises_past_false_mentions_and_falls_to_missed_ones():
    assert fitted({"rash": [0.9], "window": [0.55]}, "A [rash|S:6] by the window.") == 0.65
    assert fitted({"rash": [0.9], "nausea": [0.22]}, "A [rash|S:6], [nausea|S:5].") == 0.2


def test_the_usual_threshold_stays_where_no_other_is_better():
    assert fitted({"rash": [0.9]}, "A [rash|S:6].") == 0.35


def test_no_document_both_fits_and_tests_and_a_few_only_test():
    many = [example(f"A [rash|S:6], [nausea|S:5], [pain|S:7] on day {n}.") for n in range(140)]
    fitting, testing = for_fitting_and_testing(many)
    assert min(len(fitting), len(testing)) >= 50
    assert sorted(each.id for each in fitting + testing) == sorted(each.id for each in many)
    assert for_fitting_and_testing(many[:40]) == ([], many[:40])
