"""crosscheck: what a run declared, against what it received. A fact recorded once goes wrong silently."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from jinja2 import TemplateError

from pipeline.config import NO_DIGEST, Config, ModelSpec
from pipeline.context import RETRY_TEMPERATURE
from pipeline.formats.report import listed
from pipeline.llm import prompts
from pipeline.llm.chat import Message, Purpose
from pipeline.measure.findings import Level, Remark, verdict
from pipeline.records import Mention, MenuLine
from pipeline.text.wording import folded

_FIRST_LIST = "list, for the first reader"
_TEMPLATES = {
    Purpose.READ: ("read", _FIRST_LIST),
    Purpose.SECOND: ("second", "list"),
    Purpose.PICK: ("pick", "choose"),
    Purpose.CORRECT: ("requote", "pick", "choose"),
    Purpose.VOTE: ("read", "pick", "choose"),
    Purpose.JUDGE: ("judge", "verdict", "objection"),
    Purpose.DESCRIBE: ("attributes",),
}
_SAMPLE: dict[str, object] = {
    "passage": "text",
    "sentence": "text",
    "found": [],
    "mention": Mention(((0, 4),), "text", frozenset()),
    "menu": (MenuLine("code", "name", "name", 1.0),),
    "labels": ("A", "B"),
    "line": 1,
    "distinctions": {},
    "failure": "",
}

Opening = tuple[Message, ...]
"""A prompt without its last message: the part that is the same in every call."""


@dataclass(frozen=True, slots=True)
class CallGroup:
    """The stored calls that are alike in all that the configuration decides."""

    count: int
    example: int
    purpose: Purpose
    models: frozenset[str]
    """The model's name as stored, as sent, and as the server gave it back."""
    digest: str
    opening: Opening
    context: int | None
    temperature: float | None


@dataclass
class Received:
    """What was found in storage. The lists hold the ids of documents."""

    documents: int = 0
    foreign: list[str] = field(default_factory=list)
    """From another corpus."""
    misquoted: list[str] = field(default_factory=list)
    split: str = ""
    outside_split: list[str] = field(default_factory=list)
    gold_codes: set[str] = field(default_factory=set)
    unknown_gold_codes: set[str] = field(default_factory=set)
    unknown_menu_codes: set[str] = field(default_factory=set)
    in_examples: list[str] = field(default_factory=list)
    """With gold, and part of a worked example."""
    encoder: str = ""
    vectors_of_vocabulary: bool = True
    declared_dimension: int = 0
    stored_dimension: int | None = None
    served: Mapping[str, str] | None = None
    """The model server's digests by name, or None if it did not answer."""
    finished: bool = True
    calls: Sequence[CallGroup] = ()


def overlaps_example(config: Config, text: str) -> bool:
    """Whether a document is part of a worked example, or has one as its part."""
    document = folded(text) if config.reader and config.examples else ""
    examples = (folded(example.text) for example in config.examples)
    return bool(document) and any(each in document or document in each for each in examples)


def crosscheck(config: Config, received: Received) -> list[Remark]:
    remarks = [*_documents(received), _gold(received), _encoder(received)]
    if not config.reader:
        fault = "The run declares no model, yet it has stored calls." if received.calls else ""
        return [*remarks, verdict("Stored calls", fault, "The run declares no model, and called none.")]
    shown = received.in_examples
    leak = f"A worked example shares its text with {listed(shown)}, which is therefore not scored."
    remarks.append(verdict("Worked examples", leak if shown else "", "None comes from a scored document."))
    remarks += _models(config, received)
    try:
        used = (name for names in _TEMPLATES.values() for name in names if name in config.prompts)
        openings = {name: _opening(config, name) for name in used}
        if "list" in openings:
            openings[_FIRST_LIST] = _opening(config, "list", found=None)
    except TemplateError as error:
        return [*remarks, Remark(Level.FINDING, "Prompts", f"A frozen prompt does not render: {error}.")]
    return [*remarks, _prompts(config, openings), *_calls(config, received.calls, openings)]


def _documents(received: Received) -> Iterator[Remark]:
    fault = ""
    if received.foreign:
        fault = f"Documents from another corpus: {listed(received.foreign)}."
    elif received.misquoted:
        fault = f"Records quote words that are not at their place in {listed(received.misquoted)}."
    fine = f"Documents read: {received.documents:,}. All are the corpus's, and every quote is in its place."
    yield verdict("Corpus", fault, fine)
    if received.split:
        strays = received.outside_split
        fault = f"Declared as {received.split}, but outside it: {listed(strays)}." if strays else ""
        yield verdict("Split", fault, f"Every document is in the declared split: {received.split}.")


def _gold(received: Received) -> Remark:
    if not received.gold_codes:
        return Remark(Level.UNKNOWN, "Gold codes", "No scored document has a gold code.")
    unknown, total = sorted(received.unknown_gold_codes), len(received.gold_codes)
    fault = f"The vocabulary lacks {len(unknown):,} of {total:,}: {listed(unknown)}. Is it the right release?"
    return verdict(
        "Gold codes", fault if unknown else "", f"Distinct codes: {total:,}. The vocabulary has them all."
    )


def _encoder(received: Received) -> Remark:
    fault, declared, stored = "", received.declared_dimension, received.stored_dimension
    if not received.vectors_of_vocabulary:
        fault = "The run's vectors belong to another vocabulary."
    elif received.unknown_menu_codes:
        fault = f"Menus offer codes that the vocabulary lacks: {listed(sorted(received.unknown_menu_codes))}."
    elif stored is None:
        return Remark(Level.UNKNOWN, "Encoder", f"No vectors of {received.encoder} are stored.")
    elif stored != declared:
        fault = f"{received.encoder} declares {declared} dimensions, and the stored vectors have {stored}."
    return verdict(
        "Encoder", fault, f"The vectors are this vocabulary's, with {declared} dimensions as declared."
    )


def _models(config: Config, received: Received) -> Iterator[Remark]:
    for model in config.models:
        subject = f"Model {model.name}"
        if received.served is None:
            yield Remark(Level.UNKNOWN, subject, "The model server did not answer.")
        elif received.served.get(model.name) == model.digest == NO_DIGEST:
            yield Remark(Level.UNKNOWN, subject, "It is served, by a server that reports no digests.")
        elif received.served.get(model.name) == model.digest:
            yield Remark(
                Level.PASSED, subject, "The server has it, with the frozen digest or as Ollama converted it."
            )
        else:
            level = Level.NOTE if received.finished else Level.FINDING
            yield Remark(
                level, subject, "The server no longer has this digest, so the run cannot call it again."
            )


def _opening(config: Config, name: str, **values: object) -> Opening:
    return prompts.render(config.prompts, name, config=config, **_SAMPLE | values)[:-1]


def _prompts(config: Config, openings: Mapping[str, Opening]) -> Remark:
    task = {"what to look for": config.entity, "the guidelines": config.guidelines}
    examples = {f"worked example {n}": example.text for n, example in enumerate(config.examples, 1)}
    expected = {"read": task | examples, "second": task | examples, "pick": task, "judge": task}
    faults = [
        f"The {name} prompt leaves out {what}."
        for name, parts in expected.items()
        for what, text in parts.items()
        if not any(text.strip() in message.content for message in openings[name])
    ]
    return verdict("Prompts", " ".join(faults), "They include the task, guidelines and examples.")


def _calls(config: Config, stored: Sequence[CallGroup], openings: Mapping[str, Opening]) -> Iterator[Remark]:
    faults = [(calls, fault) for calls in stored if (fault := _fault(config, calls, openings))]
    for calls, fault in faults[:20]:
        text = f"{calls.count:,} of the calls to {calls.purpose} {fault}."
        yield Remark(Level.FINDING, "Stored calls", text, call=calls.example)
    if not stored:
        yield Remark(Level.UNKNOWN, "Stored calls", "The run has made no call.")
    elif not faults:
        text = (
            f"All {sum(each.count for each in stored):,} have the frozen model, digest, prompt and options."
        )
        yield Remark(Level.PASSED, "Stored calls", text)


def _fault(config: Config, calls: CallGroup, openings: Mapping[str, Opening]) -> str:
    others: dict[Purpose, ModelSpec | None] = {Purpose.SECOND: config.second, Purpose.JUDGE: config.judge}
    model = others.get(calls.purpose, config.reader)
    if model is None or calls.models != {model.name}:
        wrong = sorted(calls.models - {model.name} if model else calls.models)
        return f"went to {listed(wrong)}, where the run declares {model.name if model else 'no model'}"
    if calls.digest != model.digest:
        return f"went to another digest of {model.name}"
    if calls.opening not in [openings.get(name) for name in _TEMPLATES[calls.purpose]]:
        return "were sent a prompt other than the frozen one"
    # An OpenAI-compatible server's context is set where it is started.
    if calls.context != model.context and model.digest != NO_DIGEST:
        return f"had a context of {calls.context} tokens, where the run declares {model.context}"
    declared = {Purpose.VOTE: config.vote_temperature, Purpose.READ: config.reading_temperature}
    temperature = declared.get(calls.purpose, 0.0)
    # Votes that are drawn from the odds come from a call at 0.
    drawn = (0.0, RETRY_TEMPERATURE) if config.adds_to_first_pass and calls.purpose is Purpose.VOTE else ()
    if calls.temperature not in (temperature, max(temperature, RETRY_TEMPERATURE), *drawn):
        return f"ran at temperature {calls.temperature}, where the run declares {temperature}"
    return ""
