"""Short ways to teach a project, and to see what a run made of it."""

from collections import defaultdict

from pipeline.documents import Document
from pipeline.formats import Report
from pipeline.learning.training import train_test_split as split
from reviewapp.corpora.corrections import Corrections
from tests import builders
from tests.pipeline.learning.training_data import example


def documents(corpus, *texts):
    return [builders.document(corpus, text) for text in texts]


def teach(lead, project, *marked, complete=True):
    """Imports texts as corrections, into a corpus of their own. `[words|CODE]` is a mention."""
    corpus, _ = project.corpora.get_or_create(name="Taught")
    examples = [example(each, complete) for each in marked]
    rows = documents(corpus, *(each.text for each in examples))
    read = {
        row.pk: Document(
            row.key, row.text, annotations=each.mentions, rejections=each.rejected, complete=each.complete
        )
        for row, each in zip(rows, examples, strict=True)
    }
    Corrections(lead, project).write(read, {}, Report())
    return rows


def stories(template, *, kept_out, count):
    """Marked texts that all fall on one side of the split between training and testing."""
    return [
        each.id for each in split([example(f"Day {n}. {template}") for n in range(200)])[kept_out][:count]
    ]


def answers(run):
    """By the document's text: each record's words, its code, and whether it ships."""
    found = defaultdict(list)
    for each in run.records.select_related("document").order_by("start"):
        found[each.document.text].append((each.quote, each.code, each.shipped))
    return found


def active(corpus):
    return corpus.runs.get(active=True)


def weather():
    """Forty texts in which the lexicon is right about one word and wrong about another."""
    return [f"Day {n} was cold, and I had a [rash|S:6]." for n in range(40)]
