"""Reviewing BC5CDR development from nothing, with gold as the reviewer, with and without learning.

Both ways read the first tenth of the documents in full, and then decide held records, least trusted first.
Both apply each decision to its repeats. With learning, a learner is trained after that tenth, and the open
documents are re-read once more later on. The score is that of the current mentions, held ones included,
which is what a full export holds.

Each finished stage is noted in a file, so the benchmark can resume.
HOLDBACK_REPLAY_DOCUMENTS=50 tries it out on so many training documents and only the concepts that they use.
"""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from django.db import transaction

from benchmarks.figures import Figure
from benchmarks.kept import enter_home
from benchmarks.keys import keyed
from benchmarks.learning.reviewer import Point, Reviewer, point
from benchmarks.paths import BC5CDR_DEVELOP, BC5CDR_TRAIN, MEDIC_2017
from pipeline.formats import Report, read_corpus
from pipeline.measure.counts import MatchCounts
from reviewapp.coding import rereading, services
from reviewapp.console import headless
from reviewapp.errors import UserError
from reviewapp.projects.models import Project
from reviewapp.projects.services import create_project
from reviewapp.review.progress import HELD
from reviewapp.runs.models import Handover, Run
from reviewapp.stack.home import write_json
from reviewapp.training import versions
from reviewapp.vocabularies import loading


@dataclass(frozen=True)
class Task:
    train: Path
    scored: Path
    vocabulary: Path
    label: str = ""


BC5CDR = Task(BC5CDR_TRAIN, BC5CDR_DEVELOP, MEDIC_2017, label="Disease")
AIM = 0.85
_ROWS = 12
_EFFORT = {"decisions": "Decisions", "copies": "Copies to repeats", "characters": "Characters read"}


def measure() -> Iterator[Figure | str]:
    once, replay = _resumed("replay")
    opening = [once("first run", replay.first_run), once("first tenth", replay.read_the_first)]
    plain = opening + once("without learning", replay.without_learning)
    learning = [*opening, once("learner", replay.train)]
    learning += once("first round", lambda: replay.review(steps=len(replay.reviewer.documents)))
    if learning[-1]["f1"] < AIM:
        learning += [once("re-read", replay.reread), *once("second round", replay.review)]

    yield from _trial_notice()
    yield from _curve("Without learning", plain)
    yield from _curve("With learning", learning)
    slow, quick = (next((each for each in way if each["f1"] >= AIM), None) for way in (plain, learning))
    for key, name in _EFFORT.items():
        without, with_learning = (reached[key] if reached else None for reached in (slow, quick))
        yield Figure(f"{name} to F1 {AIM}, without learning", without)
        yield Figure(f"{name} to F1 {AIM}, with learning", with_learning)
        share = with_learning / without if without and with_learning is not None else None
        most = 0.5 if key == "decisions" else None
        yield Figure(f"{name} to F1 {AIM} with learning, as a share of those without", share, at_most=most)


def held_records_alone() -> Iterator[Figure | str]:
    """What a learner gains from the first tenth's held records, with no complete text."""
    once, replay = _resumed("held")
    once("first run", replay.first_run)
    before = once("the rest, before", replay.score_the_rest)
    once("held records", replay.decide_held_of_the_first)
    once("learner", replay.train)
    after = once("the rest, after", replay.score_the_rest)
    yield from _trial_notice()
    for name, floor in (("Precision", before["Precision"]), ("Recall", None)):
        yield Figure(f"{name} on unreviewed documents, before learning", before[name])
        yield Figure(f"{name} there after learning from held records alone", after[name], at_least=floor)


def _trial_size() -> int:
    return int(os.environ.get("HOLDBACK_REPLAY_DOCUMENTS", 0))


def _trial_notice() -> Iterator[str]:
    if size := _trial_size():
        yield f"A trial on {size} training documents. Its figures say nothing about the product."


def _resumed(label: str) -> tuple["_Stages", "_Replay"]:
    name = keyed(label, __name__, *astuple(BC5CDR), _trial_size())
    once = _Stages(enter_home() / f"{name}.json")
    return once, _Replay(Project.objects.get(pk=once("project", lambda: _project(name, _trial_size()))))


class _Stages:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._done: dict[str, Any] = json.loads(path.read_text()) if path.exists() else {}

    def __call__(self, name: str, stage: Callable[[], Any]) -> Any:
        if name not in self._done:
            self._done[name] = stage()
            write_json(self._path, self._done)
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
        tally = sum((tally for tally, *_ in self.reviewer.standing(self._rest).values()), MatchCounts())
        return {"Precision": tally.precision, "Recall": tally.recall}

    @transaction.atomic
    def decide_held_of_the_first(self) -> None:
        """Without repeats, so that the other documents stay unreviewed."""
        held = self._active().records.filter(HELD, document__in=self._first).order_by("pk")
        while record := held.first():
            self.reviewer.decide(record, with_repeats=False)

    @transaction.atomic
    def read_the_first(self) -> Point:
        for pk in self._first:
            self.reviewer.read_in_full(pk)
        return self._point()

    @transaction.atomic
    def without_learning(self) -> list[Point]:
        """Rolled back, so that the way with learning starts from the very same decisions."""
        points = self.review()
        transaction.set_rollback(True)
        return points

    def train(self) -> Point:
        """With no document kept out, since a tenth of so few could not tell two versions apart."""
        version = self._project.learners.first() or versions.request_training(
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
            standing |= self.reviewer.standing(touched)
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


def _project(name: str, size: int) -> int:
    user = headless.administrator()
    project = create_project(user=user, name=name, entity="diseases")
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
    (path := enter_home() / f"replay-{size}.tsv").write_text("".join([header, *kept]))
    return path


def _curve(title: str, points: list[Point]) -> Iterator[str]:
    yield f"{title}\n  decisions  copies  characters     F1"
    every = max(1, len(points) // _ROWS)
    for each in (*points[:2], *points[2:-1:every], *points[2:][-1:]):
        yield f"  {each['decisions']:9,}  {each['copies']:6,}  {each['characters']:10,}  {each['f1']:.3f}"
