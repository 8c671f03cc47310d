"""A project's decisions, document by document, as training takes them."""

from collections.abc import Iterator, Sequence

from pipeline.documents import Annotation
from pipeline.text.complete import still_complete
from pipeline.text.spans import overlap
from pipeline.training_examples import TrainingExample
from pipeline.vocabulary import Vocabulary
from reviewapp.projects.digests import digest
from reviewapp.projects.models import Document, Project
from reviewapp.review import wordings
from reviewapp.review.current import CurrentMention, current_mentions
from reviewapp.review.ledger import Ledger, ledgers
from reviewapp.review.models import Decision
from reviewapp.vocabularies.succession import Succession, followed

_BATCH = 200


def lessons(project: Project, up_to: int, vocabulary: Vocabulary) -> list[TrainingExample]:
    """One for each text with decisions, under its digest. Of two copies, the better reviewed counts."""
    taught = wordings.teaching(project, up_to).filter(
        kind__in=[Decision.Kind.MENTIONS, Decision.Kind.COMPLETE]
    )
    ids = list(taught.order_by("document").values_list("document", flat=True).distinct())
    found: dict[str, TrainingExample] = {}
    for lesson in of_documents(ids, up_to, vocabulary):
        found[lesson.id] = max(found.get(lesson.id, lesson), lesson, key=_worth)
    return [lesson for lesson in found.values() if any(_worth(lesson))]


def of_documents(
    ids: Sequence[int], up_to: int, vocabulary: Vocabulary | None = None
) -> Iterator[TrainingExample]:
    """In the order of `ids`. Without a vocabulary, codes stay as they were decided."""
    succession = Succession(vocabulary) if vocabulary else None
    for start in range(0, len(ids), _BATCH):
        by_pk = Document.objects.only("text").in_bulk(ids[start : start + _BATCH])
        documents = [by_pk[pk] for pk in ids[start : start + _BATCH] if pk in by_pk]
        decided = ledgers(documents, up_to)
        current = current_mentions(documents, decided)
        for each in documents:
            yield _lesson(each.text, decided[each.pk], current[each.pk], succession)


def _lesson(
    text: str, ledger: Ledger, current: Sequence[CurrentMention], succession: Succession | None
) -> TrainingExample:
    """A review that waits for its second, or disagrees with it, leaves its sentence unknown."""
    unsure = {*ledger.awaiting, *(row for pair in ledger.disputes for row in pair)}
    replaced = succession.replacements(code for each in current for code in each.codes) if succession else {}
    mentions = {
        each.segments: Annotation(each.segments, followed(each.codes, replaced), each.denied)
        for each in current
        if each.decision and each.decision not in unsure
    }
    unknown = [place for place, row in ledger.places.items() if row in unsure]
    # A boundary that was moved needs no rejection: the mention beside it says as much.
    rejected = [
        place
        for place, row in ledger.places.items()
        if row not in unsure and not any(overlap(place, each.segments) for each in row.resulting)
    ]
    complete = still_complete(text, ledger.complete, unknown)
    return TrainingExample(digest(text), text, tuple(mentions.values()), tuple(sorted(rejected)), complete)


def _worth(lesson: TrainingExample) -> tuple[int, int]:
    return sum(end - start for start, end in lesson.complete), len(lesson.mentions) + len(lesson.rejected)
