"""A cold `study` run that can be interrupted, and its report as Markdown tables."""

import os
from collections.abc import Iterator

from django.conf import settings

from benchmarks.figures import Figure
from benchmarks.shared.markdown import table
from pipeline.config import Mode
from pipeline.layers.refusal import Rule
from reviewapp.accounts.models import User
from reviewapp.coding import services
from reviewapp.coding.progress import STEPS
from reviewapp.coding.shipping import rule_name
from reviewapp.console import headless
from reviewapp.errors import UserError
from reviewapp.projects.models import Corpus
from reviewapp.reports import measuring, phrases
from reviewapp.reports.sheet import Sheet, sheet_of
from reviewapp.runs import model_server
from reviewapp.runs.models import Run


def how_many() -> int:
    written = os.environ.get("BENCHMARK_DOCUMENTS", "10")
    if not written.isdecimal() or not int(written):
        raise UserError("BENCHMARK_DOCUMENTS must be a whole number from 1 up.")
    return int(written)


def default_models() -> list[tuple[str, str]]:
    """Names and digests, for a key: a server can give the same name to other weights."""
    names = [settings.DEFAULT_READER_MODEL, settings.DEFAULT_JUDGE_MODEL]
    served = {model.name: model.digest for model in model_server.available_models()}
    return [(name, served.get(name) or served.get(f"{name}:latest", "")) for name in names]


def studied(user: User, corpus: Corpus, count: int) -> Run:
    count = min(count, corpus.documents.count())
    earlier = next((run for run in corpus.runs.filter(repeat_of=None) if run.work.count() == count), None)
    # A run that a killed benchmark left, under this key or another, would share the model server.
    for other in Run.objects.filter(state=Run.State.RUNNING):
        if other.config.models and earlier != (other.repeat_of or other):
            services.cancel(user=user, run=other)
    run = earlier or services.start_run(user=user, corpus=corpus, mode=Mode.STUDY, cold=True, limit=count)
    finish(user, run)
    return run


def finish(user: User, run: Run) -> None:
    if run.state == Run.State.CANCELLED:
        services.resume(user=user, run=run)
    headless.wait_for_run(run)


def tables(run: Run) -> Iterator[Figure | str]:
    sheet = sheet_of(measuring.measured_now(run))
    models = ", ".join(model.name for model in run.config.models)
    yield f"Documents: {sheet.documents.scored} scored, {sheet.documents.failed} failed. Models: {models}."
    yield from (*_dial(sheet), *_funnel(sheet), *_ledger(sheet))


def _dial(sheet: Sheet) -> Iterator[str]:
    kinds = [label.lower() for label in phrases.KINDS.values()]
    columns = ("rule", *kinds, "to a person", "accuracy", "coverage", "yield", "F1", "right held back")
    rows = [
        (
            rule_name(Rule.parse(each.rule)),
            *o.kinds.values(),
            o.held,
            o.accuracy,
            o.coverage,
            o.yield_,
            o.f1,
            o.right_held,
        )
        for each in sheet.dial
        if (o := each.outcome) and o.kinds
    ]
    yield table("The dial", columns, rows)
    cells = [
        (" + ".join(name for name, met in cell.met.items() if met) or "none", cell.records, cell.accuracy)
        for cell in sheet.nesting.cells
    ]
    yield table("How the verdicts nest", ("passed by exactly", "records", "right"), cells)


def _funnel(sheet: Sheet) -> Iterator[Figure | str]:
    if not (funnel := sheet.funnel):
        return
    rows = [
        ("All readers", funnel.gold, funnel.found, funnel.on_menu, funnel.picked, funnel.ceiling),
        *((r.label, funnel.gold, r.found, r.on_menu, r.picked, r.ceiling) for r in funnel.readers),
    ]
    yield table("The funnel", ("reader", "gold", "found", "on the menu", "picked", "ceiling"), rows)
    readers = [(r.label, r.records, r.found, r.alone, r.precision) for r in funnel.readers]
    yield table("What each reader found", ("reader", "records", "gold spans", "alone", "precision"), readers)
    yield table(
        "Lost mentions", ("kind", "mentions"), ((phrases.LOSSES[k], n) for k, n in funnel.lost.items())
    )
    yield Figure("Detection F1, all records", funnel.detection_f1)
    yield Figure("F1, all records", funnel.f1)


def _ledger(sheet: Sheet) -> Iterator[str]:
    ledger = sheet.ledger
    columns = ("layer", "offered", "judged", "failed", "could not run", "right to wrong", "wrong to right")
    rows = [
        (
            e.layer.label,
            e.offered,
            e.judged,
            e.failed,
            e.could_not_run,
            e.right_to_wrong,
            e.wrong_to_right,
            *((s.passed, s.others, s.ratio) if (s := e.separation) else (None,) * 3),
        )
        for e in ledger.entries
    ]
    yield table("The ledger", (*columns, "right if passed", "right if not", "separation"), rows)
    would = [("Right to wrong", ledger.majority_would_break), ("Wrong to right", ledger.majority_would_mend)]
    yield table("Had the majority replaced the answer", ("change", "records"), would)
    costs = [
        (step, c.calls, c.failed, c.tokens, c.seconds, c.p95)
        for purpose, step in STEPS.items()
        if (c := ledger.costs.get(purpose))
    ]
    yield table("What it cost", ("step", "calls", "failed", "tokens", "seconds", "p95"), costs)
    replays = [
        (
            r.removed.label if r.removed else "Nothing",
            r.shipped,
            r.newly_shipped,
            r.newly_held,
            r.accuracy,
            r.yield_,
        )
        for r in ledger.replays
    ]
    yield table(
        "Replays", ("removed", "shipped", "newly shipped", "newly held", "accuracy", "yield"), replays
    )
    lines = [
        (p.line or "none", p.picks, p.picks_on_gold, p.gold)
        for p in ledger.positions
        if p.picks.value or (p.gold and p.gold.value)
    ]
    yield table(
        "Menu position of the model's picks", ("line", "picks", "on gold spans", "gold lay there"), lines
    )
