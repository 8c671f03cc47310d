"""What a lead changes from a report: a corpus's splits, and the project's local synonyms."""

from django.db import transaction

from pipeline.text.wording import printable, wording
from reviewapp.accounts.models import User
from reviewapp.errors import UserError
from reviewapp.projects.access import Can, lock_project, log, log_shared, require
from reviewapp.projects.models import Corpus, Project
from reviewapp.runs.models import LocalSynonym, Splitting
from reviewapp.vocabularies import search
from reviewapp.vocabularies.models import Vocabulary

MOST_SYNONYMS = 5000
LONGEST_SYNONYM = 200


@transaction.atomic
def split_corpus(*, user: User, corpus: Corpus, development: int, held_out: int, seed: int = 0) -> Splitting:
    """The figures are percentages. Once a run has used a split, drawing again would mix the sides."""
    require(user, corpus.project, Can.MANAGE)
    if min(development, held_out) < 1 or development + held_out > 99:
        raise UserError("Each split needs at least 1% of the documents, the pool too.")
    lock_project(corpus.project_id)
    if used := corpus.runs.exclude(split="").first():
        raise UserError(f"{used} used these splits, so they cannot be drawn again.")
    figures = {"development": development, "held_out": held_out, "seed": seed}
    splitting, _ = Splitting.objects.update_or_create(corpus=corpus, defaults=figures)
    log_shared(
        user, corpus.project, f"split {corpus}: {development}% development, {held_out}% held out, seed {seed}"
    )
    return splitting


@transaction.atomic
def add_synonym(*, user: User, project: Project, words: str, code: str) -> LocalSynonym:
    require(user, project, Can.MANAGE)
    words, code = printable(words), printable(code)
    if not 0 < len(words) <= LONGEST_SYNONYM:
        raise UserError(f"A synonym needs words, of up to {LONGEST_SYNONYM} characters.")
    vocabulary = Vocabulary.current_in(project)
    if vocabulary is None or not search.usable(vocabulary, [code], project.branches):
        raise UserError(f"The project's vocabulary has no current concept {code} in the allowed branches.")
    lock_project(project.pk)
    concept, others = vocabulary.concepts.get(code=code), list(project.synonyms.all())
    if wording(words) in map(wording, concept.as_value().names):
        raise UserError(f"“{words}” is already a name of {concept.name}.")
    if same := next((each for each in others if wording(each.words) == wording(words)), None):
        raise UserError(f"“{words}” is already a local synonym of {same.code}. Remove that one first.")
    if len(others) >= MOST_SYNONYMS:
        raise UserError(
            f"A project can have {MOST_SYNONYMS:,} local synonyms. Put more in the vocabulary's file."
        )
    log(user, project, f"added “{words}” as a local synonym of {concept}")
    return project.synonyms.create(words=words, code=code)


@transaction.atomic
def remove_synonym(*, user: User, synonym: LocalSynonym) -> None:
    require(user, synonym.project, Can.MANAGE)
    synonym.delete()
    log(user, synonym.project, f"removed “{synonym.words}” as a local synonym of {synonym.code}")
