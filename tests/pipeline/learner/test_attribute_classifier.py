from dataclasses import replace

from pydantic import TypeAdapter

from pipeline.attribute import TIME
from pipeline.config import Config
from pipeline.learner.attribute_classifier import AttributeClassifier, features_of, train_classifiers
from pipeline.text.scope import Cued
from tests.pipeline.attributes.decided import SEVERITY, by_severity, decided

CONFIG = Config("symptoms", attributes=(SEVERITY, TIME))


def test_a_classifier_learns_from_the_words_around_a_mention_and_survives_json():
    adapter = TypeAdapter(tuple[AttributeClassifier, ...])
    trained = train_classifiers(CONFIG, by_severity())
    [classifier] = adapter.validate_json(adapter.dump_json(trained))
    assert (classifier,) == trained
    for text, expected in (("An unbearable itch.", "severe"), ("A slight itch.", "mild")):
        features = features_of(text, ((len(text) - 5, len(text) - 1),), Cued(), "severity")
        assert classifier.predict(features)[0] == expected


def test_too_few_examples_of_a_second_choice_train_nothing():
    mild = decided("A slight", severity="mild") + decided("A faint", severity="mild")
    assert not train_classifiers(CONFIG, mild + decided("An unbearable", severity="severe")[:4])


def test_a_mention_without_the_attribute_or_with_a_removed_choice_teaches_nothing():
    examples = (
        decided("An unbearable", severity="severe") + decided("A slight") + decided("A", severity="gone")
    )
    assert not train_classifiers(CONFIG, examples)


def test_a_classifier_that_does_worse_than_the_cues_on_unseen_texts_is_dropped():
    examples = decided("Some", time="present") + decided("History of", time="past")
    assert train_classifiers(CONFIG, examples)
    # One text goes against the cue again and again, which misleads on all the others.
    odd = decided("History of", time="present")[0]
    assert not train_classifiers(CONFIG, [*examples, replace(odd, mentions=odd.mentions * 200)])


def test_examples_from_one_text_cannot_be_tested_and_train_nothing():
    mild, severe = by_severity()[0], by_severity()[-1]
    assert not train_classifiers(CONFIG, [replace(mild, mentions=(mild.mentions + severe.mentions) * 20)])
