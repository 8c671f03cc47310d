"""Decided sentences for the attribute classifiers to learn from."""

from itertools import product

from pipeline.attribute import Attribute
from pipeline.documents import Annotation
from pipeline.training_examples import TrainingExample

SEVERITY = Attribute("severity", ("mild", "severe"), "How bad it is")
_SYMPTOMS, _DAYS = ("rash", "nausea", "headache", "pain"), ("Monday", "Tuesday", "Friday", "Sunday")


def decided(opening, **attributes):
    """Sixteen sentences in which a symptom follows the opening."""
    examples = []
    for symptom, day in product(_SYMPTOMS, _DAYS):
        text, start = f"{opening} {symptom} on {day}.", len(opening) + 1
        mention = Annotation(((start, start + len(symptom)),), attributes=tuple(attributes.items()))
        examples.append(TrainingExample(text, text, (mention,)))
    return examples


def by_severity():
    return decided("A slight", severity="mild") + decided("An unbearable", severity="severe")
