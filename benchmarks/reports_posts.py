"""The demo's task and posts in a project of their own, and Markdown for what is measured on them."""

import os
from collections.abc import Iterable, Sequence

from pipeline.measure.census import Count, Share
from reviewapp.accounts.models import User
from reviewapp.demo import task
from reviewapp.errors import UserError
from reviewapp.projects.examples import save_example
from reviewapp.projects.models import Corpus, Project
from reviewapp.projects.services import create_project
from reviewapp.runs import headless
from reviewapp.vocabularies.branches import set_branches
from reviewapp.vocabularies.models import Vocabulary


def how_many() -> int:
    written = os.environ.get("BENCHMARK_DOCUMENTS", "10")
    if not written.isdecimal() or not int(written):
        raise UserError("BENCHMARK_DOCUMENTS must be a whole number from 1 up.")
    return int(written)


def posts(user: User, project_name: str = "Benchmark: reports") -> Corpus:
    """Every step can be repeated. Nobody reviews here, so no run has a memory."""
    project = Project.objects.filter(name=project_name).first() or create_project(
        user=user, name=project_name, entity=task.ENTITY, guidelines=task.GUIDELINES
    )
    for text, mentions in task.examples().items():
        if not project.examples.filter(text=text).exists():
            save_example(user=user, project=project, text=text, mentions=mentions)
    vocabulary = Vocabulary.current_in(project) or headless.import_vocabulary(
        user, project, task.ontology(), name=task.VOCABULARY, credit=task.CREDIT
    )
    set_branches(user=user, project=project, codes=[task.BRANCH])
    if (vectors := vocabulary.vectors) and not vectors.ready:
        headless.wait_for_job(vectors, "Embedding the vocabulary's names")
    return project.corpora.first() or headless.import_corpus(user, project, task.POSTS, name=task.CORPUS)


def table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [
        columns,
        ["---", *["--:"] * (len(columns) - 1)],
        *([_cell(each) for each in row] for row in rows),
    ]
    return f"\n### {title}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n"


def _cell(value: object) -> str:
    if isinstance(value, Count | Share):
        value = value.value
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) < 10 else f"{value:,.0f}"
    return "unknown" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
