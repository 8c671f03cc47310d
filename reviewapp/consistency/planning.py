"""Turning a request for an experiment into a design and an estimate of its cost, before anything starts."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from django.core.cache import caches
from django.db.models import TextField, Value
from django.db.models.functions import MD5, Concat, Left

from pipeline.config import Config
from pipeline.formats.source import storable
from pipeline.llm.chat import ServerUnavailable
from pipeline.llm.prompts import current_prompts
from pipeline.measure.consistency import estimate as estimating
from pipeline.measure.consistency.asking import TOKENS_AN_ITEM
from pipeline.measure.consistency.design import (
    HARD,
    LONGEST_ITEM,
    SOFT,
    Design,
    PromptPair,
    Text,
    offered_pairs,
)
from pipeline.measure.consistency.key import read_key
from pipeline.measure.consistency.places import as_item
from pipeline.text.passages import passages
from reviewapp.accounts.models import User
from reviewapp.coding import freezing
from reviewapp.errors import UserError
from reviewapp.projects.access import Can, require
from reviewapp.projects.models import HOTTEST, Corpus, Project
from reviewapp.runs import model_server
from reviewapp.vocabularies.branches import require_branches
from reviewapp.vocabularies.models import VectorSet, Vocabulary

TEXT_BYTES = 20_000
PROMPT_CHARACTERS = 2000
MOST_DOCUMENTS = 20
MOST_TRIALS = 50
MOST_ITEMS = 100
MOST_DECOYS = 20
MOST_CELLS = 48
MOST_CALLS = 100_000
_KEY_CHARACTERS = 10_000
_BYTES_A_TOKEN = 3
_PACE_KEPT_SECONDS = 600


@dataclass(frozen=True)
class ExperimentRequest:
    """An experiment as a form or a command line gives it: unchecked."""

    subject: str
    models: Sequence[str]
    text: str = ""
    corpus: Corpus | None = None
    sample: int = 3
    pairs: Sequence[str] = (SOFT, HARD)
    own_pairs: Sequence[PromptPair] = ()
    temperatures: Sequence[float] = (0.0, 0.4, 0.8)
    trials: int = 10
    decoys: Sequence[str] = ()
    key: str = ""
    text_first: bool = True
    link: bool = False
    most_items: int = 40
    seed: int = 0


@dataclass(frozen=True)
class ExperimentPlan:
    project: Project
    design: Design
    source: str
    vectors: VectorSet | None

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr((self.design, self.vectors and self.vectors.pk)).encode()).hexdigest()


def plan(*, user: User, project: Project, requested: ExperimentRequest) -> ExperimentPlan:
    """Validate the request, and check that each of its models answers."""
    require(user, project, Can.MANAGE)
    check(requested)
    pairs = (*(offered_pairs()[name] for name in dict.fromkeys(requested.pairs)), *requested.own_pairs)
    reader = None if all(pair.survey for pair in pairs) else _reader(project)
    texts, source = _texts(project, requested)
    if reader:
        texts = [part for text in texts for part in _passages(text, reader.passage_bytes)]
    design = Design(
        subject=" ".join(storable(requested.subject).split()),
        texts=tuple(texts),
        models=(),
        pairs=pairs,
        temperatures=tuple(sorted({float(each) + 0.0 for each in requested.temperatures})),
        trials=requested.trials,
        decoys=tuple(dict.fromkeys(filter(None, map(as_item, requested.decoys)))),
        key=read_key(requested.key),
        text_first=requested.text_first,
        most_items=requested.most_items,
        seed=requested.seed,
        reader=reader,
    )
    _check_design(design, len(set(requested.models)))
    vectors = _vectors(project) if requested.link else None
    specs = (model_server.proven(name, _context(design)) for name in dict.fromkeys(requested.models))
    return ExperimentPlan(project, replace(design, models=tuple(dict.fromkeys(specs))), source, vectors)


def estimate(design: Design) -> estimating.Estimate:
    """Times each model with three short calls, unless that was done a moment ago."""
    paces = {}
    for model in design.models:
        measure = partial(estimating.pace, design, model, model_server.timed_call)
        name = hashlib.sha256(repr(model).encode()).hexdigest()
        try:
            pace = caches["process"].get_or_set(f"pace-{name}", measure, _PACE_KEPT_SECONDS)
        except ServerUnavailable as error:
            raise UserError(str(error)) from error
        assert pace
        paces[model.name] = pace
    return estimating.estimate(design, paces)


def check(requested: ExperimentRequest) -> None:
    """The checks that need neither the database nor the model server."""
    for name, number, least, most in (
        ("trials", requested.trials, 2, MOST_TRIALS),
        ("documents in the sample", requested.sample, 1, MOST_DOCUMENTS),
        ("items that a list may hold", requested.most_items, 1, MOST_ITEMS),
        ("decoys", len(requested.decoys), 0, MOST_DECOYS),
        ("characters that say what to list", len(requested.subject.strip()), 1, 300),
        ("characters in a decoy", max(map(len, requested.decoys), default=0), 0, LONGEST_ITEM),
        ("characters in the answer key", len(requested.key), 0, _KEY_CHARACTERS),
        ("bytes in the text", len(storable(requested.text).encode()), 0, TEXT_BYTES),
    ):
        if not least <= number <= most:
            raise UserError(f"The number of {name} is {number:,}. It must be from {least} to {most:,}.")
    if not (requested.models and (requested.pairs or requested.own_pairs) and requested.temperatures):
        raise UserError("An experiment needs at least one model, one pair of prompts and one temperature.")
    if not all(0 <= each <= HOTTEST for each in requested.temperatures):
        raise UserError(f"A temperature must be from 0 to {HOTTEST}.")
    if unknown := [name for name in requested.pairs if name not in offered_pairs()]:
        raise UserError(
            f"There are no prompts called {unknown[0]}. Choose from {', '.join(offered_pairs())}."
        )
    for pair in requested.own_pairs:
        if not pair.survey.strip() or "{item}" in pair.survey or "{item}" not in pair.presence:
            raise UserError(
                "Your own prompts need a survey question without {item}, and a presence question with it."
            )
        if max(len(pair.survey), len(pair.presence)) > PROMPT_CHARACTERS:
            raise UserError(f"A prompt can have up to {PROMPT_CHARACTERS:,} characters.")


def _check_design(design: Design, models: int) -> None:
    cells = models * len(design.pairs) * len(design.temperatures)
    if cells > MOST_CELLS:
        raise UserError(f"This grid has {cells:,} cells, and the limit is {MOST_CELLS}. Split it in two.")
    calls = cells * sum(estimating.likely_calls(design, text) for text in design.texts)
    if calls > MOST_CALLS:
        raise UserError(f"This would take about {calls:,} calls, and the limit is {MOST_CALLS:,}.")
    if design.key and len(design.texts) > 1:
        raise UserError(
            f"An answer key belongs to one text, and here there are {len(design.texts)} texts or passages."
        )
    usable = {decoy for text in design.texts for decoy in design.decoys_for(text)}
    if present := [decoy for decoy in design.decoys if decoy not in usable]:
        raise UserError(f"“{present[0]}” is in the text, so it cannot be a decoy. Choose something absent.")


def _texts(project: Project, requested: ExperimentRequest) -> tuple[list[Text], str]:
    corpus, pasted = requested.corpus, storable(requested.text).replace("\r\n", "\n").strip()
    if bool(corpus) == bool(pasted):
        raise UserError("Give either a text, or a corpus to sample.")
    if corpus is None:
        return [Text("The text", pasted)], "one text"
    if corpus.project_id != project.home_id:
        raise UserError("That corpus belongs to another project.")
    shuffled = corpus.documents.order_by(
        MD5(Concat(Value(f"{requested.seed} "), "key", output_field=TextField()))
    )
    drawn = corpus.documents.filter(pk__in=list(shuffled.values_list("pk", flat=True)[: requested.sample]))
    texts = []
    for key, opening in drawn.order_by("pk").values_list("key", Left("text", TEXT_BYTES + 1)):
        if len(opening.encode()) > TEXT_BYTES:
            key, opening = f"{key}, opening", opening.encode()[:TEXT_BYTES].decode(errors="ignore")
        if opening.strip():
            texts.append(Text(key, opening))
    if not texts:
        raise UserError(f"{corpus} has no documents.")
    return texts, f"{len(texts)} document{'s' * (len(texts) > 1)} of {corpus}"


def _passages(text: Text, size: int) -> list[Text]:
    """As the reader would cut it. Every pair gets the same passages, so that their figures compare."""
    spans = [passage.span for passage in passages(text.text, size)]
    if len(spans) == 1:
        return [text]
    return [
        Text(f"{text.name}, passage {n}", text.text[start:end]) for n, (start, end) in enumerate(spans, 1)
    ]


def _reader(project: Project) -> Config:
    examples = freezing.worked_examples(project)
    return Config(project.entity, project.guidelines, examples, prompts=current_prompts())


def _vectors(project: Project) -> VectorSet:
    vocabulary = Vocabulary.current_in(project)
    if vocabulary is None or (vectors := vocabulary.vectors) is None or not vectors.ready:
        raise UserError("Linking items to concepts needs a vocabulary that has been embedded.")
    require_branches(vocabulary, project.branches)
    return vectors


def _context(design: Design) -> int:
    """One size for all of an experiment's calls, since another would reload the model."""
    question = max(len((pair.survey + pair.presence).encode()) for pair in design.pairs)
    if reader := design.reader:
        question = max(question, len(f"{reader.guidelines}{reader.examples}".encode()) + 2000)
    prompt = max(len(text.text.encode()) for text in design.texts) + question
    tokens = prompt // _BYTES_A_TOKEN + TOKENS_AN_ITEM * (design.most_items + 1)
    return max(4096, 1 << tokens.bit_length())
