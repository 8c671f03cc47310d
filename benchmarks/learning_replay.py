"""Reviewing BC5CDR development from nothing, with gold as the reviewer, with and without learning.

Both ways read the first tenth of the documents in full, and then decide held records, least trusted first.
With learning, a learner is trained after that tenth, and the open documents are re-read once more later on.
The score is that of the current mentions, held ones included, which is what a full export holds.

Each finished stage is noted in a file, so the benchmark can resume. Deleting the file starts it afresh.
HOLDBACK_REPLAY_DOCUMENTS=50 tries it out on so many training documents and only the concepts that they use.
"""

import json
import os
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from django.db import transaction

from benchmarks.figures import Figure
from benchmarks.kept import home
from benchmarks.learning_reviewer import Point, Reviewer, point
from benchmarks.learning_runs import BC5CDR
from pipeline.formats import Report, read_corpus
from pipeline.measure.counts import Tally
from reviewapp.errors import UserError
from reviewapp.learning import versions
from reviewapp.projects.models import Project
from reviewapp.projects.services import create_project
from reviewapp.review.progress import HELD
from reviewapp.runs import headless, rereading, services
from reviewapp.runs.models import Handover, Run
from reviewapp.vocabularies import loading

AIM = 0.85
_ROWS = 12


def measure() -> Iterator[Figure | str]:
    size = int(os.environ.get("HOLDBACK_REPLAY_DOCUMENTS", 0))
    once = _Stages(home() / f"replay-{size or 'development'}.json")
    replay = _Replay(Project.objects.get(pk=once("project", lambda: _project(size))))
    start = once("first run", replay.first_run)
    before = once("the rest, before", replay.score_the_rest)
    once("held records", replay.decide_held_of_the_first)
    once("learner 1", lambda: replay.train(1))
    after = once("the rest, after", replay.score_the_rest)
    opening = [start, once("first tenth", replay.read_the_first)]
    plain = opening + once("without learning", replay.without_learning)
    learning = [*opening, once("learner 2", lambda: replay.train(2))]
    learning += once("first round", lambda: replay.review(steps=len(replay.reviewer.documents)))
    if learning[-1]["f1"] < AIM:
        learning += [once("re-read", replay.reread), *once("second round", replay.review)]

    if size:
        yield f"A trial on {size} training documents. Its figures say nothing about the product."
    yield from _curve("Without learning", plain)
    yield from _curve("With learning", learning)
    slow, quick = (next((each for each in way if each["f1"] >= AIM), None) for way in (plain, learning))
    for name, reached in (("without learning", slow), ("with learning", quick)):
        yield Figure(f"Decisions to F1 {AIM}, {name}", reached["decisions"] if reached else None)
        yield Figure(f"Characters read to F1 {AIM}, {name}", reached["characters"] if reached else None)
    share = quick["decisions"] / slow["decisions"] if quick and slow and slow["decisions"] else None
    yield Figure(f"Decisions to F1 {AIM} with learning, as a share of those without", share, at_most=0.5)
    for name, floor in (("Precision", before["Precision"]), ("Recall", None)):
        yield Figure(f"{name} on unreviewed documents, before learning", before[name])
        yield Figure(f"{name} there after learning from held records alone", after[name], at_least=floor)


class _Stages:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._done: dict[str, Any] = json.loads(path.read_text()) if path.exists() else {}

    def __call__(self, name: str, stage: Callable[[], Any]) -> Any:
        if name not in self._done:
            self._done[name] = stage()
            self._path.write_text(json.dumps(self._done))
        return self._done[name]


class _Replay:
    def __init__(self, project: Project) -> None:
        member = project.memberships.get()
        self._project, self._user, self._corpus = project, member.user, project.corpora.get()
        self.reviewer = Reviewer(member, self._corpus, loading.vocabulary(project.vocabularies.get()))
        ids = list(self.reviewer.documents)
        self._first, self._rest = ids[: len(ids) // 10], ids[len(ids) // 10 :]

    def first_run(self) -> Point:
        run = self._corpus.runs.first() or services.start_run(
            user=self._user, corpus=self._corpus, use_models=False
        )
        _finish(run)
        return self._point()

    def score_the_rest(self) -> dict[str, float | None]:
        tally = sum((tally for tally, *_ in self.reviewer.standing(self._rest).values()), Tally())
        return {"Precision": tally.precision, "Recall": tally.recall}

    @transaction.atomic
    def decide_held_of_the_first(self) -> None:
        held = self._active().records.filter(HELD, document__in=self._first).order_by("pk")
        while record := held.first():
            self.reviewer.decide(record)

    @transaction.atomic
    def read_the_first(self) -> Point:
        """Back on the first run, which has learned nothing. Its decisions so far are part of this reading."""
        services.activate(user=self._user, run=self._corpus.runs.get(number=1))
        for pk in self._first:
            self.reviewer.read_in_full(pk)
        return self._point()

    @transaction.atomic
    def without_learning(self) -> list[Point]:
        """Rolled back, so that the way with learning starts from the very same decisions."""
        points = self.review()
        transaction.set_rollback(True)
        return points

    def train(self, number: int) -> Point:
        """With no document kept out, since a tenth of so few could not tell two versions apart."""
        version = self._project.learners.filter(number=number).first() or versions.request_training(
            user=self._user, project=self._project, on_everything=True
        )
        headless.wait_for_job(version, "Training")
        if not version.ever_used:
            raise UserError(version.reason)
        return self._handed_over()

    def reread(self) -> Point:
        if not Handover.objects.filter(replaces=self._active(), held=None).exists():
            rereading.reread(user=self._user, run=self._active())
        return self._handed_over()

    @transaction.atomic
    def review(self, steps: int | None = None) -> list[Point]:
        """Until the aim is reached, or for so many steps."""
        standing = self.reviewer.standing(self.reviewer.documents)
        points, work = [point(standing)], islice(iter(self.reviewer.step, None), steps)
        while points[-1]["f1"] < AIM and (touched := next(work, None)):
            standing |= self.reviewer.standing([touched])
            points.append(point(standing))
        return points[1:]

    def _handed_over(self) -> Point:
        handover = Handover.objects.filter(run__corpus=self._corpus).latest("pk")
        _finish(handover.run)
        headless.wait_for_job(handover, "Handing over")
        return self._point()

    def _active(self) -> Run:
        return self._corpus.runs.get(active=True)

    def _point(self) -> Point:
        return point(self.reviewer.standing(self.reviewer.documents))


def _finish(run: Run) -> None:
    headless.wait_for_run(run)
    if unread := run.work.filter(stored=False).first():
        raise UserError(f"{run} did not read {unread.document}. {unread.error}")


def _project(size: int) -> int:
    user = headless.administrator()
    project = create_project(user=user, name="Replay", entity="diseases")
    vocabulary = headless.import_vocabulary(user, project, _cut_down(size) if size else BC5CDR.vocabulary)
    corpus = BC5CDR.train if size else BC5CDR.scored
    headless.import_corpus(user, project, corpus, label=BC5CDR.label, limit=size or None)
    assert vocabulary.vectors
    headless.wait_for_job(vocabulary.vectors, "Embedding the vocabulary's names")
    return project.pk


def _cut_down(size: int) -> Path:
    with BC5CDR.train.open("rb") as file:
        documents = islice(read_corpus(file, BC5CDR.train.name, Report(), label=BC5CDR.label), size)
        used = {code for each in documents for mention in each.annotations or () for code in mention.codes}
    header, *lines = BC5CDR.vocabulary.read_text().splitlines(keepends=True)
    kept = [line for line in lines if line.split("\t")[0].split(":")[-1] in used]
    (path := home() / f"replay-{size}.tsv").write_text("".join([header, *kept]))
    return path


def _curve(title: str, points: list[Point]) -> Iterator[str]:
    yield f"{title}\n  decisions  characters     F1"
    every = max(1, len(points) // _ROWS)
    for each in (*points[:2], *points[2:-1:every], *points[2:][-1:]):
        yield f"  {each['decisions']:9,}  {each['characters']:10,}  {each['f1']:.3f}"
