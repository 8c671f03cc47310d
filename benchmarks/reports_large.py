"""How long a report on 100,000 records takes to make, and to open. The records are drawn at random."""

import random
import time
from collections.abc import Iterator
from urllib.parse import urlencode

from django.db import connection, transaction
from django.test import Client
from django.urls import reverse

from benchmarks.figures import Figure
from pipeline import vocabulary as values
from pipeline.config import MENU_LINES, Config, Mode, ModelSpec
from pipeline.layers.vocabulary_check import check
from pipeline.layers.voting import tally
from pipeline.llm.prompts import current_prompts
from pipeline.records import Answer, AnswerKind, Mention, MenuLine, Reader, Record, Source
from pipeline.verdicts import Judgement, JudgeOutcome, Vote, VoteKind
from reviewapp.accounts.models import User
from reviewapp.projects.models import Document, Project
from reviewapp.projects.services import create_project
from reviewapp.reports import freshness
from reviewapp.reports.views.report import SECTIONS
from reviewapp.runs import headless, storage
from reviewapp.runs.models import CONFIG, Run, Work
from reviewapp.stack.progress import say
from reviewapp.vocabularies.models import Concept, VectorSet, Vocabulary

RECORDS = 100_000
_A_DOCUMENT = 10
_PROJECT = "Benchmark: a large report"
_CONCEPTS = [values.Concept(f"C:{n}", f"finding {n}") for n in range(2000)]
_VOCABULARY = values.Vocabulary(_CONCEPTS)
_READERS = (
    {Reader.MODEL},
    {Reader.LEXICON},
    {Reader.MODEL, Reader.LEXICON},
    {Reader.SECOND},
    {Reader.SAMPLE},
)
_VERDICTS = [each for each in JudgeOutcome if each is not JudgeOutcome.NOT_RUN]


def measure() -> Iterator[Figure | str]:
    user = headless.administrator()
    run = Run.objects.filter(project__name=_PROJECT).first() or _fill(user)
    yield Figure("Records", run.records.count(), at_least=RECORDS)
    started = time.perf_counter()
    freshness.measured_now(run, afresh=True)
    yield Figure("Making the report, in the background", time.perf_counter() - started, "s")
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    place = [run.project_id, run.number]
    pages = {label: reverse(f"reports:{name}", args=place) for name, label in SECTIONS.items()}
    listing = reverse("reports:records", args=place)
    pages["JSON"] = reverse("reports:json", args=place)
    pages["Held records, last page"] = (
        f"{listing}?{urlencode({'where': 'record -met:corroborated', 'page': 10**6})}"
    )
    for label, address in pages.items():
        yield Figure(
            f"{label}, slowest of three", max(_seconds(client, address) for _ in range(3)), "s", at_most=1
        )


def _seconds(client: Client, address: str) -> float:
    started = time.perf_counter()
    if (status := client.get(address).status_code) != 200:
        raise RuntimeError(f"{address} answered {status}.")
    return time.perf_counter() - started


@transaction.atomic
def _fill(user: User) -> Run:
    say(f"Storing {RECORDS:,} records...")
    run, draw = _run(create_project(user=user, name=_PROJECT, entity="findings"), user), random.Random(0)
    for number in range(RECORDS // _A_DOCUMENT):
        text, records, gold = "", [], []
        for _ in range(_A_DOCUMENT):
            menu = draw.sample(_CONCEPTS, MENU_LINES)
            quote = menu[0].name if draw.random() < 0.3 else f"complaint {draw.randrange(5000)}"
            start = len(text := f"{text}Then came ")
            text += f"{quote}. "
            records.append(
                _record(
                    draw,
                    Mention(((start, start + len(quote)),), quote, frozenset(draw.choice(_READERS))),
                    menu,
                )
            )
            span = draw.choices(
                [(start, start + len(quote)), (start - 5, start + 3), (start - 5, start - 1)], [7, 2, 1]
            )
            gold.append({"spans": span, "codes": [_near_the_top(draw, menu)], "denied": False})
        document = Document.objects.create(corpus=run.corpus, key=str(number), text=text, gold=gold)
        run.work.create(document=document, state=Work.State.DONE, stored=True)
        storage.save(run, document, records)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
    return run


def _run(project: Project, user: User) -> Run:
    vocabulary = Vocabulary.objects.create(project=project, name="Findings", current=True)
    Concept.objects.bulk_create(Concept.of(vocabulary, each) for each in _CONCEPTS)
    model = ModelSpec("never called")
    config = Config(project.entity, mode=Mode.STUDY, reader=model, judge=model, prompts=current_prompts())
    return Run.objects.create(
        project=project,
        number=1,
        corpus=project.corpora.create(name="Drawn at random"),
        state=Run.State.FINISHED,
        vocabulary=vocabulary,
        vectors=VectorSet.objects.create(vocabulary=vocabulary, state=VectorSet.State.DONE),
        configuration=CONFIG.dump_python(config, mode="json"),
        started_by=user,
    )


def _record(draw: random.Random, mention: Mention, menu: list[values.Concept]) -> Record:
    answer = Answer(AnswerKind.CONCEPT, Source.MODEL, _near_the_top(draw, menu))
    votes = tuple(Vote(VoteKind.CONCEPT, _near_the_top(draw, menu)) for _ in range(3))
    return Record(
        mention,
        tuple(MenuLine(each.code, each.name, each.name, 0.8) for each in menu),
        answer,
        check(mention, answer, _VOCABULARY),
        voting=tally(answer, votes),
        judgement=Judgement(draw.choice(_VERDICTS)),
    )


def _near_the_top(draw: random.Random, menu: list[values.Concept]) -> str:
    return (menu[0] if draw.random() < 0.6 else draw.choice(menu)).code
