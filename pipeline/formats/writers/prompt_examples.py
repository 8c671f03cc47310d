"""The pipeline's own quote and pick prompts, each with its right reply and the reply that a run gave."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from pipeline.config import Config
from pipeline.documents import Status
from pipeline.formats.writers import stretches
from pipeline.formats.writers.entries import ExportEntry, ExportItem
from pipeline.formats.writers.folder import Folder, Shape
from pipeline.formats.writers.stretches import Stretch
from pipeline.llm import prompts
from pipeline.readers import model
from pipeline.readers.quoting import LONGEST_QUOTE
from pipeline.records import AnswerKind, Mention, MenuLine
from pipeline.text.passages import passages
from pipeline.text.spans import Span, extent
from pipeline.text.words import sentence_around, words

MESSAGES: Shape = [{"role": "string", "content": "string"}]

_WORDS_BEFORE = 3
_LONGEST_BEFORE = 40

Messages = list[dict[str, str]]


@dataclass(frozen=True, slots=True)
class PromptExample:
    config: Config
    template: str
    values: dict[str, object]
    right: str
    given: str | None
    """None where the run gave no reply to compare."""

    @property
    def prompt(self) -> Messages:
        messages = prompts.render(self.config.prompts, self.template, config=self.config, **self.values)
        return [{"role": each.role, "content": each.content} for each in messages]


def reply(content: str) -> Messages:
    return [{"role": "assistant", "content": content}]


def labels(entry: ExportEntry, folder: Folder) -> list[ExportItem]:
    """The mentions whose concept can be learned from, each with the menu that a run made for it."""
    trusted = [each for each in entry.mentions if each.status is not Status.HELD]
    answered = [each for each in trusted if each.answer in (AnswerKind.CONCEPT, AnswerKind.NO_CONCEPT)]
    usable = [each for each in answered if each.segments and each.proposal and each.proposal.menu]
    folder.left_out["Held records, left out"] += len(entry.mentions) - len(trusted)
    folder.left_out["Mentions with no answer, left out"] += len(trusted) - len(answered)
    folder.left_out["Mentions that no run has made a menu for, left out"] += len(answered) - len(usable)
    return usable


def picks(entry: ExportEntry, folder: Folder) -> Iterator[PromptExample]:
    for item in labels(entry, folder):
        assert item.proposal
        said, menu = item.proposal, tuple(MenuLine(*line) for line in item.proposal.menu)
        start, end = sentence_around(entry.text, extent(item.segments))
        values: dict[str, object] = {
            "sentence": " ".join(entry.text[start:end].split()),
            "mention": Mention(item.segments, item.quote, frozenset(), item.denied, expansion=item.expansion),
            "menu": menu,
            "labels": tuple(ascii_uppercase[: len(menu) + 1]),
            "distinctions": folder.distinctions(said),
            "failure": "",
        }
        # Where a person gave several codes and the run picked one of them, that pick was right.
        right = _line(menu, [said.code] if said.code in item.codes else item.codes)
        comparable = said.segments == item.segments and said.answer is not AnswerKind.NO_ANSWER
        yield PromptExample(
            folder.config, "pick", values, right, _line(menu, [said.code]) if comparable else None
        )


def _line(menu: Sequence[MenuLine], codes: Sequence[str]) -> str:
    number = next((n for n, line in enumerate(menu) if line.code in codes), len(menu))
    return json.dumps({"line": ascii_uppercase[number]})


def quotes(entry: ExportEntry, folder: Folder) -> Iterator[PromptExample]:
    marked = stretches.of_complete_text(entry, folder)
    proposals = (each.proposal for each in (*entry.mentions, *entry.rejections) if each.proposal)
    quoted = stretches.outermost(each for each in proposals if model.READER.name in each.readers)
    for span in _passages(entry, folder.config.passage_bytes):
        inside, given = stretches.touching(marked, span), stretches.touching(quoted, span)
        if stretches.cut_by(inside, span) or any(each.end - each.start > LONGEST_QUOTE for each in inside):
            folder.left_out["Passages with a mention that is cut off or too long to quote, left out"] += 1
            continue
        # With no quote of the model's, nothing says that a model read this passage at all.
        comparable = given and not stretches.cut_by(given, span)
        yield PromptExample(
            folder.config,
            "read",
            {"passage": entry.text[slice(*span)]},
            _quoted(entry.text, span, inside),
            _quoted(entry.text, span, given) if comparable else None,
        )


def _passages(entry: ExportEntry, limit: int) -> Iterator[Span]:
    for start, end in entry.complete:
        for passage in passages(entry.text[start:end], limit):
            yield start + passage.span[0], start + passage.span[1]


def _quoted(text: str, passage: Span, marked: Sequence[Stretch]) -> str:
    mentions = []
    for each in marked:
        # One character more than fits, so that a word which the limit cuts is known and dropped.
        reach = each.start - _LONGEST_BEFORE - 1
        near = [word for word in words(text, (max(passage[0], reach), each.start)) if word.start > reach]
        before = text[near[-_WORDS_BEFORE:][0].start : each.start].strip() if near else ""
        denial = {"denied": True} if each.denied else {}
        mentions.append({"quote": text[each.start : each.end], "before": before, **denial})
    return json.dumps({"mentions": mentions}, ensure_ascii=False)
