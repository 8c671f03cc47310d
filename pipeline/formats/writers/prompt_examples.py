"""The pipeline's own prompts, each with its right reply and the reply that a run gave."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from pipeline.attributes.asking import marked_sentence
from pipeline.config import MENU_LINES, Config
from pipeline.documents import Status
from pipeline.formats.writers import stretches
from pipeline.formats.writers.entries import ExportEntry, ExportItem
from pipeline.formats.writers.folder import Folder, Shape
from pipeline.formats.writers.stretches import Stretch
from pipeline.formats.writers.type_changes import type_changes
from pipeline.llm import prompts
from pipeline.readers import model
from pipeline.readers.quoting import LONGEST_QUOTE
from pipeline.records import AnswerKind, Mention, Menu, MenuLine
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
    changes = list(type_changes(entry))
    folder.left_out["Mentions that no run has made a menu for, left out"] -= sum(
        bool(each.menu) for each in changes
    )
    trusted = [each for each in entry.mentions if each.status is not Status.HELD]
    answered = [each for each in trusted if each.answer in (AnswerKind.CONCEPT, AnswerKind.NO_CONCEPT)]
    usable = [each for each in answered if each.segments and each.proposal and each.proposal.menu]
    folder.left_out["Held records, left out"] += len(entry.mentions) - len(trusted)
    folder.left_out["Mentions with no answer, left out"] += len(trusted) - len(answered)
    folder.left_out["Mentions that no run has made a menu for, left out"] += len(answered) - len(usable)
    return usable


def rejections_left_out(entry: ExportEntry) -> int:
    return len(entry.rejections) - len(list(type_changes(entry)))


def picks(entry: ExportEntry, folder: Folder) -> Iterator[PromptExample]:
    for item in labels(entry, folder):
        yield _pick_of_run(entry, folder, item)
    for change in type_changes(entry):
        # Under the run's type the right reply is "None of these".
        yield _pick_of_run(entry, folder, change.was)
        if menu := change.menu[:MENU_LINES]:
            values = _pick_values(entry, change.now, menu, {})
            yield PromptExample(
                folder.config_of(change.now.label), "pick", values, _line(menu, change.now.codes), None
            )


def _pick_of_run(entry: ExportEntry, folder: Folder, item: ExportItem) -> PromptExample:
    assert item.proposal
    said, menu = item.proposal, tuple(MenuLine(*line) for line in item.proposal.menu)
    # Where a person gave several codes and the run picked one of them, that pick was right.
    right = _line(menu, [said.code] if said.code in item.codes else item.codes)
    comparable = said.segments == item.segments and said.answer is not AnswerKind.NO_ANSWER
    values = _pick_values(entry, item, menu, folder.distinctions(said))
    given = _line(menu, [said.code]) if comparable else None
    return PromptExample(folder.config_of(item.label), "pick", values, right, given)


def _pick_values(
    entry: ExportEntry, item: ExportItem, menu: Menu, distinctions: Mapping[str, str]
) -> dict[str, object]:
    return {
        "sentence": sentence_of(entry, item),
        "mention": Mention(item.segments, item.quote, frozenset(), item.denied, expansion=item.expansion),
        "menu": menu,
        "labels": tuple(ascii_uppercase[: len(menu) + 1]),
        "distinctions": distinctions,
        "failure": "",
    }


def sentence_of(entry: ExportEntry, item: ExportItem) -> str:
    start, end = sentence_around(entry.text, extent(item.segments))
    return " ".join(entry.text[start:end].split())


def attributes(entry: ExportEntry, folder: Folder) -> Iterator[PromptExample]:
    """For the mentions whose every attribute a person has chosen or confirmed."""
    for item in entry.mentions:
        config = folder.config_of(item.label)
        names = [each.name for each in config.attributes]
        if item.review and names and item.attributes.keys() >= set(names):
            said = item.proposal.attributes if item.proposal else {}
            right, given = (
                json.dumps({name: each.get(name) for name in names}, ensure_ascii=False)
                for each in (item.attributes, said)
            )
            values: dict[str, object] = {"sentence": marked_sentence(entry.text, item.segments)}
            yield PromptExample(
                config, "attributes", values, right, given if said.keys() >= set(names) else None
            )


def _line(menu: Sequence[MenuLine], codes: Sequence[str]) -> str:
    number = next((n for n, line in enumerate(menu) if line.code in codes), len(menu))
    return json.dumps({"line": ascii_uppercase[number]})


def quotes(entry: ExportEntry, folder: Folder) -> Iterator[PromptExample]:
    if folder.config.whole_text:
        folder.left_out["Whole texts, in which nothing is quoted"] += 1
        return
    for part in entry.by_type:
        yield from _quotes_of_type(part, folder, folder.config_of(part.label))


def _quotes_of_type(entry: ExportEntry, folder: Folder, config: Config) -> Iterator[PromptExample]:
    marked = stretches.of_complete_text(entry, folder)
    proposals = (each.proposal for each in (*entry.mentions, *entry.rejections) if each.proposal)
    quoted = stretches.outermost(each for each in proposals if model.READER.name in each.readers)
    for span in _passages(entry, config.passage_bytes):
        inside, given = stretches.touching(marked, span), stretches.touching(quoted, span)
        if stretches.cut_by(inside, span) or any(each.end - each.start > LONGEST_QUOTE for each in inside):
            folder.left_out["Passages with a mention that is cut off or too long to quote, left out"] += 1
            continue
        # With no quote of the model's, nothing says that a model read this passage at all.
        comparable = given and not stretches.cut_by(given, span)
        yield PromptExample(
            config,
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
