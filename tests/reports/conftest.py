import pytest
from django.urls import reverse

from pipeline.config import Config, Mode
from pipeline.llm.prompts import current_prompts
from reviewapp.coding import services
from reviewapp.reports import measuring
from reviewapp.reports.sheet import sheet_of
from tests import builders
from tests.pipeline.measure.worked import GOLD, RECORDS, TEXT
from tests.scripted import JUDGE, READER, Script, quotes


@pytest.fixture
def worked(corpus, vocabulary, lead, work):
    """A finished study of the worked document."""
    gold = [{"spans": each.segments, "codes": each.codes} for each in GOLD]
    config = Config("symptoms", mode=Mode.STUDY, reader=READER, judge=JUDGE, prompts=current_prompts())
    document = corpus.documents.create(key="worked", text=TEXT, gold=gold)
    return builders.run(corpus, lead, {document: RECORDS}, config)


@pytest.fixture
def go(corpus, vocabulary, lead, models, work):
    """Runs two posts with gold through the workers, on scripted models."""
    models.script = Script(read=lambda call: quotes(*[w for w in ("nausea", "woozy") if w in call.prompt]))
    corpus.documents.create(key="a", text="Some nausea.", gold=[{"spans": [[5, 11]], "codes": ["S:5"]}])
    corpus.documents.create(key="b", text="So woozy today.", gold=[{"spans": [[3, 8]], "codes": ["S:3"]}])

    def to_the_end(**options):
        run = services.start_run(user=lead, corpus=corpus, **options)
        work()
        run.refresh_from_db()
        return run

    return to_the_end


@pytest.fixture
def sheet():
    return lambda run: sheet_of(measuring.measured_now(run, afresh=True))


@pytest.fixture
def address():
    return lambda run, name="dial": reverse(f"reports:{name}", args=[run.project_id, run.number])
