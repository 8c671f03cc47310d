"""A `study` run on the first demo posts, three times cold, one after another."""

from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.keys import keyed
from benchmarks.shared.markdown import table
from benchmarks.shared.posts import posts
from benchmarks.shared.studies import default_models, finish, how_many, studied, tables
from pipeline.measure.agreement import REPEATS
from pipeline.measure.findings import findings
from reviewapp.coding import services
from reviewapp.console import headless
from reviewapp.reports import measuring
from reviewapp.reports.sheet import sheet_of


def measure() -> Iterator[Figure | str]:
    user = headless.administrator()
    corpus = posts(user, keyed("Benchmark: study", __name__, default_models()))
    run = studied(user, corpus, how_many())
    # Before the repeats, which take twice as long again.
    yield from tables(run)
    for again in services.cold_runs(run):
        finish(user, again)
    while len(services.cold_runs(run)) < REPEATS:
        finish(user, *services.repeat(user=user, run=run, most=1))
    sheet = sheet_of(measuring.measured_now(run))
    if floor := sheet.noise_floor:
        rows = [(each.label, share.part, share) for each, share in floor.agreement.items()]
        yield table("The noise floor", ("across the three runs", "mentions", "share"), rows)
        yield table("F1 of each cold run", ("run", "F1"), floor.f1.items())
    yield Figure("Range of F1 over three cold runs", floor.spread if floor else None)
    for name, remarks in sheet.checks.items():
        yield from (f"{name}: {each.subject}: {each.text}" for each in findings(remarks))
    yield Figure("Findings of crosscheck", len(findings(sheet.crosscheck)), at_most=0)
