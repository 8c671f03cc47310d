"""The rows behind any figure of a report."""

from collections.abc import Sequence
from typing import Any

from django.core.paginator import Paginator
from django.db import connection
from django.db.models import F
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from pipeline.records import AnswerKind
from reviewapp.certificates.sealing import blinding, record_is_sealed
from reviewapp.coding.services import cold_runs
from reviewapp.conditions import among
from reviewapp.projects.access import Can
from reviewapp.reports import freshness, phrases
from reviewapp.reports.forms import SelectionForm
from reviewapp.reports.models import MEASURED, Report, Row
from reviewapp.reports.rows import said
from reviewapp.review.passages import Snippet, with_snippets
from reviewapp.runs.access import run_of
from reviewapp.runs.models import Record, Run
from reviewapp.vocabularies.names import names_of

ROWS = 50

# Each profile's first rows come from the index. Left to itself, Postgres reads the whole report in order.
_PAGE = """
    SELECT id FROM unnest(%s::int[]) wanted, LATERAL (
        SELECT id FROM reports_row WHERE report_id = %s AND profile = wanted ORDER BY id LIMIT %s
    ) earliest ORDER BY id OFFSET %s LIMIT %s
"""


@require_GET
def records(request: HttpRequest, project_id: int, number: int) -> HttpResponse:
    membership, run = run_of(request, project_id, number)
    form, report = SelectionForm(request.GET), freshness.report_of(run)
    if report.result is None or not form.is_valid():
        return redirect("reports:dial", project_id, number)
    where, wording = form.cleaned_data["where"], form.cleaned_data["wording"]
    try:
        terms = phrases.described(where)
    except KeyError:
        raise Http404 from None
    census = MEASURED.validate_python(report.result).census
    profiles = census.profiles(where)
    audit, asked = blinding(membership.user, membership.project, [run.corpus_id]), request.GET.get("page")
    if wording or audit:
        rows = report.rows.filter(among("profile", profiles), **({"wording": wording} if wording else {}))
        rows = rows.filter(~record_is_sealed()) if audit else rows
        page = Paginator(rows.order_by("pk").values_list("pk", flat=True), ROWS).get_page(asked)
        ids = list(page)
    else:
        page = Paginator(range(census.count(where).value), ROWS).get_page(asked)
        ids = _ids(report, profiles, ROWS * (page.number - 1))
    shown = list(Row.objects.filter(pk__in=ids).annotate(key=F("document__key")).order_by("pk"))
    context = {
        "project": membership.project,
        "reviews": Can.REVIEW.allows(membership.role),
        "run": run,
        "audit": audit,
        "terms": terms,
        "wording": wording,
        "page": page,
        "lines": _lines(run, shown),
    }
    return render(request, "reports/records.html", context)


def _ids(report: Report, profiles: list[int], skipped: int) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(_PAGE, [profiles, report.pk, skipped + ROWS, skipped, ROWS])
        return [pk for (pk,) in cursor]


def _lines(run: Run, rows: Sequence[Row]) -> list[dict[str, Any]]:
    found = with_snippets(Record.objects.filter(pk__in=[row.record_id for row in rows]))
    snippets = {record.pk: (record, snippet) for record, snippet in found}
    numbers = [each.number for each in cold_runs(run)]
    lines: list[dict[str, Any]] = []
    for row in rows:
        detail = row.detail
        record, snippet = snippets.get(
            row.record_id or 0, (None, Snippet(*detail.get("snippet", ("", "", ""))))
        )
        versions = [(f"Run {n}", each) for n, each in zip(numbers, detail.get("repeats", ()), strict=False)]
        if record and not versions:
            codes = [record.code] if record.code else []
            versions.append(("Answer", said("", codes, phrases.NO_CODE[AnswerKind(record.answer_kind)])))
        versions += [("Gold", each) for each in detail.get("gold", ())]
        versions += [("Reviewer", each) for each in detail.get("decided", ())]
        lines.append({"row": row, "record": record, "snippet": snippet, "versions": versions})
    every = [version for line in lines for _, version in line["versions"]]
    names = names_of(run.vocabulary, (code for version in every for code in version["codes"]))
    for version in every:
        version["concepts"] = [(code, names.get(code, "")) for code in version["codes"]]
    return lines
