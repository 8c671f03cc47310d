import json

from pipeline.config import Config
from pipeline.documents import Status
from pipeline.formats.writers.entries import ExportEntry, ExportItem, Proposal, ReadingState, ReadingSummary
from pipeline.formats.writers.folder import Folder
from pipeline.llm.prompts import current_prompts
from pipeline.records import AnswerKind
from pipeline.text.spans import quote_of
from tests.fakes import SYMPTOMS

CONFIG = Config("symptoms", prompts=current_prompts())
NAMES = {concept.code: concept.name for concept in SYMPTOMS}
MENU = [[each.code, each.name, each.name, 0.5] for each in SYMPTOMS[1:9]]


def item(text, *segments, codes=("S:2",), proposed="S:1", status=Status.REVIEWED, **more):
    """A mention that a model had quoted, and linked to `proposed`. `codes=None` is a rejection."""
    quote = quote_of(text, segments)
    proposal = Proposal(
        1, segments, quote, AnswerKind.CONCEPT, "model", proposed, readers=["model"], menu=MENU
    )
    answer = None if codes is None else AnswerKind.CONCEPT if codes else AnswerKind.NO_CONCEPT
    names = tuple(NAMES[code] for code in codes or ())
    fields = {"answer": answer, "proposal": proposal if proposed else None} | more
    return ExportItem(segments, quote, status, codes=codes or (), names=names, **fields)


def entry(text, *mentions, id="1", **more):
    return ExportEntry(id, text, mentions, **{"reading": ReadingSummary(ReadingState.READ, 1)} | more)


def write(path, kind, *entries, **settings):
    with Folder(path, CONFIG, **settings) as folder:
        kind.writer(iter(entries), folder)
    return dict(+folder.left_out)


def rows(path):
    return [json.loads(line) for line in (path / "data.jsonl").read_text(encoding="utf-8").splitlines()]
