"""A project's settings, as they stand now, become a run's configuration."""

from pipeline.config import Config, Example, ExampleMention, Mode
from pipeline.llm.prompts import current_prompts
from pipeline.text.spans import as_segments, quote_of
from pipeline.text.words import words
from reviewapp.errors import UserError
from reviewapp.projects.models import Project, WorkedExample
from reviewapp.runs import model_server
from reviewapp.vocabularies.models import Vocabulary

_WORDS_BEFORE = 2
# Guidelines and examples up to this size leave a small context room for a passage and its reply.
_SHORT_PROMPT_BYTES = 3000


def freeze(
    project: Project,
    vocabulary: Vocabulary,
    *,
    mode: Mode,
    use_models: bool,
    lexicon: bool,
    majority_replaces: bool,
    seed: int,
) -> Config:
    names = (project.reader_model, project.second_model, project.judge_model)
    if not (use_models and project.reader_model):
        names = ("", "", "")
        if mode is Mode.STUDY:
            raise UserError("A study measures the model's layers, so it needs a reading model.")
        if not lexicon:
            raise UserError("With no model and no lexicon, nothing would read the documents.")
    known = vocabulary.concepts.filter(code__in=project.branches).values_list("code", flat=True)
    if missing := sorted(set(project.branches) - set(known)):
        raise UserError(f"{vocabulary} has no {', '.join(missing)}. Change the project's allowed branches.")
    examples = worked_examples(project)
    fixed = len(f"{project.guidelines}{examples}".encode())
    context = 4096 if fixed < _SHORT_PROMPT_BYTES else 8192
    specs = {name: model_server.proven(name, context) for name in dict.fromkeys(names) if name}
    reader, second, judge = (specs.get(name) for name in names)
    return Config(
        entity=project.entity,
        guidelines=project.guidelines,
        examples=examples,
        branches=tuple(project.branches),
        synonyms=local_synonyms(project),
        mode=mode,
        reader=reader,
        reading_temperature=project.reading_temperature,
        second=second,
        judge=judge,
        lexicon=lexicon,
        majority_replaces=majority_replaces,
        seed=seed,
        prompts=current_prompts(),
    )


def worked_examples(project: Project) -> tuple[Example, ...]:
    return tuple(map(_example, project.examples.all()))


def local_synonyms(project: Project) -> tuple[tuple[str, str], ...]:
    return tuple(project.synonyms.order_by("pk").values_list("code", "words"))


def _example(row: WorkedExample) -> Example:
    mentions = []
    for mention in row.mentions:
        segments = as_segments(mention["spans"])
        start = segments[0][0]
        preceding = words(row.text, (0, start))[-_WORDS_BEFORE:]
        before = row.text[preceding[0].start : start].strip() if preceding else ""
        mentions.append(ExampleMention(quote_of(row.text, segments), before, mention["denied"]))
    return Example(row.text, tuple(mentions))
