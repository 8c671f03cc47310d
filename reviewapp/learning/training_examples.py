"""A project's decisions as training examples, one for each document."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pipeline.text.complete import still_complete
from pipeline.text.spans import overlap
from pipeline.training_examples import TrainingExample
from pipeline.vocabulary import Vocabulary
from reviewapp.projects.digests import digest
from reviewapp.projects.models import Document, Project
from reviewapp.review import wordings
from reviewapp.review.current import CurrentMention, current_mentions
from reviewapp.review.live_decisions import LiveDecisions, live_decisions_by_document
from reviewapp.review.models import Decision
from reviewapp.vocabularies.succession import Succession, followed

_BATCH = 200


def project_examples(project: Project, up_to: int, vocabulary: Vocabulary) -> list[TrainingExample]:
    """An example for each text with decisions. Of two copies of a text, the more fully reviewed is used."""
    taught = wordings.learnable_decisions(project, up_to).filter(
        kind__in=[Decision.Kind.MENTIONS, Decision.Kind.COMPLETE]
    )
    ids = list(taught.order_by("document").values_list("document", flat=True).distinct())
    found: dict[str, TrainingExample] = {}
    for example in of_documents(project, ids, up_to, vocabulary):
        found[example.id] = max(found.get(example.id, example), example, key=_amount_reviewed)
    return [example for example in found.values() if any(_amount_reviewed(example))]


def of_documents(
    project: Project, ids: Sequence[int], up_to: int, vocabulary: Vocabulary | None = None
) -> Iterator[TrainingExample]:
    """In the order of `ids`. Without a vocabulary, codes stay as they were decided."""
    succession = Succession(vocabulary) if vocabulary else None
    for start in range(0, len(ids), _BATCH):
        by_pk = Document.objects.only("text").in_bulk(ids[start : start + _BATCH])
        documents = [by_pk[pk] for pk in ids[start : start + _BATCH] if pk in by_pk]
        decided = live_decisions_by_document(project, documents, up_to)
        current = current_mentions(project, documents, decided)
        for each in documents:
            yield _example(each.text, decided[each.pk], current[each.pk], succession)


def _example(
    text: str, live: LiveDecisions, current: Sequence[CurrentMention], succession: Succession | None
) -> TrainingExample:
    """A review that waits for its second, or disagrees with it, leaves its sentence unknown."""
    unsure = {*live.awaiting, *(row for pair in live.disputes for row in pair)}
    replaced = succession.replacements(code for each in current for code in each.codes) if succession else {}
    mentions = {
        each.segments: replace(each.as_annotation(), codes=followed(each.codes, replaced))
        for each in current
        if each.decision and each.decision not in unsure
    }
    unknown = [place for place, row in live.places.items() if row in unsure]
    # A boundary that was moved needs no rejection: the mention beside it says as much.
    rejected = [
        place
        for place, row in live.places.items()
        if row not in unsure and not any(overlap(place, each.segments) for each in row.resulting)
    ]
    complete = still_complete(text, live.complete, unknown)
    return TrainingExample(digest(text), text, tuple(mentions.values()), tuple(sorted(rejected)), complete)


def _amount_reviewed(example: TrainingExample) -> tuple[int, int]:
    return sum(end - start for start, end in example.complete), len(example.mentions) + len(example.rejected)
