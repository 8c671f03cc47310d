"""The pipeline's records, to rows and back."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from pipeline import records as values
from pipeline import verdicts
from pipeline.layers.refusal import Rule, conditions_met
from pipeline.learning.trust import TrustModel
from pipeline.text.spans import extent
from pipeline.text.wording import wording
from reviewapp.bulk import insert
from reviewapp.conditions import among
from reviewapp.projects.models import Document
from reviewapp.runs.models import Answer, Record, Run, Verdict
from reviewapp.runs.trust import model_of, trust_by

READING = "reading"
"""The layer under which a later pass stores what it adds to a mention, since an answer never changes."""
GAINED_BY_READING = ("readers", "alternatives", "denial_disputed", "quoted", "opinions")
_MENTION = TypeAdapter(values.Mention)
_ANSWER = TypeAdapter(values.Answer)
# By the name of the record's field that holds the layer's verdict.
_LAYERS: dict[str, TypeAdapter[Any]] = {
    "check": TypeAdapter(verdicts.Check),
    "correction": TypeAdapter(verdicts.Correction),
    "voting": TypeAdapter(verdicts.Voting),
    "judgement": TypeAdapter(verdicts.Judgement),
    "built_in_voting": TypeAdapter(verdicts.Voting),
    "built_in_judgement": TypeAdapter(verdicts.Judgement),
}


class _NewAnswer(NamedTuple):
    columns: dict[str, Any]
    verdicts: dict[str, Any]
    """By layer."""


class _NewRecord(NamedTuple):
    document: int
    record: values.Record
    summary: dict[str, Any]
    answers: list[_NewAnswer]


class NewRecords:
    """Records that are turned into rows beforehand, so that the run is locked only while they are written."""

    def __init__(self, run: Run, records: Mapping[int, Sequence[values.Record]]) -> None:
        """`records` are by the id of their document."""
        self._run, self._terms, summary = run, (run.rule, run.trust_model), _summariser(run)
        self._rows = [
            _NewRecord(document, record, summary(record), list(map(_answer, record.history)))
            for document, found in records.items()
            for record in found
        ]

    def save(self, documents: Container[int], *, provisional: bool = False) -> None:
        """Those of these documents. If the run's rule or trust model has changed meanwhile, that applies."""
        run, rows = self._run, [each for each in self._rows if each.document in documents]
        if self._terms != (run.rule, run.trust_model):
            summary = _summariser(run)
            rows = [each._replace(summary=summary(each.record)) for each in rows]
        common = {"run_id": run.pk, "provisional": provisional, "standing": Record.Standing.OPEN}
        ids = insert(Record, [common | each.summary | {"document_id": each.document} for each in rows])
        _save_answers(
            (pk, number, answer)
            for pk, each in zip(ids, rows, strict=True)
            for number, answer in enumerate(each.answers)
        )


def save(
    run: Run, document: Document, records: Sequence[values.Record], *, provisional: bool = False
) -> None:
    NewRecords(run, {document.pk: records}).save([document.pk], provisional=provisional)


def extend(run: Run, row: Record, record: values.Record, *, keep_trust: bool) -> None:
    """Store the answers and verdicts that a record has gained. What was stored stays as it is."""
    answers = list(row.answers.order_by("number"))
    gained: list[Verdict] = []
    for answer, state in zip(answers, record.history, strict=False):
        for layer, content in _verdicts(state).items():
            gained.append(Verdict(answer=answer, layer=layer, content=content))
        if state.mention != _MENTION.validate_python(answer.mention):
            content = _MENTION.dump_python(state.mention, mode="json", include=set(GAINED_BY_READING))
            gained.append(Verdict(answer=answer, layer=READING, content=content))
    Verdict.objects.bulk_create(gained, ignore_conflicts=True)
    _save_answers((row.pk, n, _answer(state)) for n, state in enumerate(record.history) if n >= len(answers))
    Record.objects.filter(pk=row.pk).update(
        **_summariser(run)(record) | ({"trust": row.trust} if keep_trust else {})
    )


def load(rows: Sequence[Record]) -> list[values.Record]:
    """Whole records, in two queries however many there are."""
    if not rows:
        return []
    answers = list(Answer.objects.filter(among("record", [row.pk for row in rows])).order_by("number"))
    given = Verdict.objects.filter(among("answer", [each.pk for each in answers]))
    newest = assembled(answers, given.values_list("answer", "layer", "content"))
    return [newest[row.pk] for row in rows]


def assembled(answers: Sequence[Answer], given: Iterable[Sequence[Any]]) -> dict[int, values.Record]:
    """By each record's id, from its answers in order, and each verdict's answer id, layer and content."""
    said: dict[int, dict[str, Any]] = defaultdict(dict)
    for answer_id, layer, content in given:
        said[answer_id][layer] = content if layer == READING else _LAYERS[layer].validate_python(content)
    newest: dict[int, values.Record] = {}
    for answer in answers:
        newest[answer.record_id] = values.Record(
            mention=_MENTION.validate_python(answer.mention | said[answer.pk].pop(READING, {})),
            menu=tuple(values.MenuLine(*line) for line in answer.menu),
            answer=_ANSWER.validate_python(answer.content),
            earlier=newest.get(answer.record_id),
            **said[answer.pk],
        )
    return newest


def _save_answers(answers: Iterable[tuple[int, int, _NewAnswer]]) -> None:
    """Each comes after its record's id, and its number."""
    listed = list(answers)
    ids = insert(Answer, [{"record_id": pk, "number": n, **each.columns} for pk, n, each in listed])
    verdicts = [
        {"answer_id": pk, "layer": layer, "content": content}
        for pk, (*_, answer) in zip(ids, listed, strict=True)
        for layer, content in answer.verdicts.items()
    ]
    insert(Verdict, verdicts)


def _answer(state: values.Record) -> _NewAnswer:
    columns = {
        "mention": _MENTION.dump_python(state.mention, mode="json", exclude_defaults=True),
        "menu": [[line.code, line.name, line.matched, line.similarity] for line in state.menu],
        "content": _ANSWER.dump_python(state.answer, mode="json", exclude_defaults=True),
    }
    return _NewAnswer(columns, _verdicts(state))


def _verdicts(state: values.Record) -> dict[str, Any]:
    return {
        layer: content
        for layer, adapter in _LAYERS.items()
        if (content := adapter.dump_python(getattr(state, layer), mode="json", exclude_defaults=True))
    }


def _summariser(run: Run) -> Callable[[values.Record], dict[str, Any]]:
    """The run's rule and trust model are read once, for many records."""
    return partial(_summary, run.shipping_rule, model_of(run))


def _summary(rule: Rule, trust_model: TrustModel | None, record: values.Record) -> dict[str, Any]:
    mention = record.mention
    start, end = extent(mention.segments) if mention.segments else (None, None)
    return {
        "segments": [list(span) for span in mention.segments],
        "start": start,
        "end": end,
        "quote": mention.quote,
        "wording": wording(mention.words),
        "denied": mention.denied,
        "attributes": dict(mention.attributes),
        "readers": sorted(mention.readers),
        "answer_kind": record.answer.kind,
        "source": record.answer.source,
        "code": record.answer.code,
        "further_codes": list(record.answer.further_codes),
        "line": record.line,
        "check_outcome": record.check.outcome,
        "voting_outcome": record.voting.outcome,
        "judge_outcome": record.judgement.outcome,
        "built_in_voting_outcome": record.built_in_voting.outcome,
        "built_in_judge_outcome": record.built_in_judgement.outcome,
        "incomplete": record.incomplete,
        "doubtful": mention.doubtful,
        "conditions": sorted(conditions_met(record)),
        "shipped": rule.ships(record),
        "trust": trust_by(trust_model, record),
    }
