"""A `study` run on the first demo posts, three times cold, one after another."""

from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.reports_posts import how_many, posts, table
from benchmarks.studies import finish, studied, tables
from pipeline.measure.agreement import REPEATS
from pipeline.measure.findings import findings
from reviewapp.reports import freshness
from reviewapp.reports.sheet import sheet_of
from reviewapp.runs import headless, services


def measure() -> Iterator[Figure | str]:
    user = headless.administrator()
    run = studied(user, posts(user), how_many())
    # Before the repeats, which take twice as long again.
    yield from tables(run)
    for again in services.cold_runs(run):
        finish(user, again)
    while len(services.cold_runs(run)) < REPEATS:
        finish(user, *services.repeat(user=user, run=run, most=1))
    sheet = sheet_of(freshness.measured_now(run))
    if floor := sheet.noise_floor:
        rows = [(each.label, share.part, share) for each, share in floor.agreement.items()]
        yield table("The noise floor", ("across the three runs", "mentions", "share"), rows)
        yield table("F1 of each cold run", ("run", "F1"), floor.f1.items())
    yield Figure("Range of F1 over three cold runs", floor.spread if floor else None)
    for name, remarks in sheet.checks.items():
        yield from (f"{name}: {each.subject}: {each.text}" for each in findings(remarks))
    yield Figure("Findings of crosscheck", len(findings(sheet.crosscheck)), at_most=0)
