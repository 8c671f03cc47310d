"""What the bench fetches on demand. None of it changes a decision."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.views.decorators.http import require_GET

from pipeline.text.scope import read_cues
from reviewapp.codebook import proposals
from reviewapp.desk import bench
from reviewapp.desk.views import protocol
from reviewapp.desk.views.protocol import endpoint
from reviewapp.errors import UserError
from reviewapp.projects.access import member
from reviewapp.projects.entity_types import type_with_id
from reviewapp.projects.models import Document, Membership, Project
from reviewapp.review import concepts, leases, lines, passages, progress, repeats, sent_mentions
from reviewapp.runs.models import Record
from reviewapp.vocabularies import search as finding
from reviewapp.vocabularies.models import Vocabulary

_LONGEST_QUERY = 200
_MOST_PROPOSED = 500


@require_GET
def search(request: HttpRequest, project_id: int) -> HttpResponse:
    project = _asked_type(request, project_id)
    query = request.GET.get("q", "")[:_LONGEST_QUERY]
    vocabulary = Vocabulary.current_in(project)
    found = finding.search(vocabulary, query, project.branches) if vocabulary else finding.Found(())
    return JsonResponse(_listing(found, vocabulary))


@endpoint(protocol.WordsRequest)
def menu(membership: Membership, sent: protocol.WordsRequest) -> dict[str, Any]:
    """A menu for words that a person has selected."""
    document = get_object_or_404(Document, pk=sent.document, corpus__project=membership.project.home_id)
    project, text = type_with_id(membership.project, sent.type), document.text
    sent_mentions.check_segments(project, text, sent.segments)
    if (vocabulary := Vocabulary.current_in(project)) is None:
        whose = project.type_name if project.other_types else "This project"
        raise UserError(f"{whose} has no vocabulary yet. Ask its lead to upload one.")
    found = finding.menu(vocabulary, sent_mentions.words(project, text, sent.segments), project.branches)
    place = () if project.whole_text else sent.segments
    cued = read_cues(text, place, project.language, project.attributes, project.cues)
    chosen = {each.name: cued.choice(each) for each in project.attributes}
    return _listing(found, vocabulary) | {"denied": cued.denied, "attributes": chosen}


@require_GET
def concept(request: HttpRequest, project_id: int) -> HttpResponse:
    vocabulary = Vocabulary.current_in(_asked_type(request, project_id))
    details = concepts.details(vocabulary, request.GET.get("code", "").replace("\0", "")).result
    return JsonResponse({"html": render_to_string("review/bench/concept.html", details)})


@endpoint(protocol.BenchRequest)
def proposed(membership: Membership, sent: protocol.BenchRequest) -> dict[str, Any]:
    """The names that wait for the lead, so that a second person proposes the same code in the same words."""
    names = proposals.waiting(membership.project).order_by("wording", "pk").distinct("wording")
    return {"names": list(names.values_list("name", flat=True)[:_MOST_PROPOSED])}


@endpoint(protocol.RecordRequest)
def preview(membership: Membership, sent: protocol.RecordRequest) -> dict[str, Any]:
    record = get_object_or_404(Record, pk=sent.record, run__project=membership.project)
    others = repeats.of(membership, record, second_review=repeats.is_second_review(membership, record))
    rows = passages.with_snippets(others[: repeats.MOST])
    html = render_to_string("review/bench/preview.html", {"rows": rows, "capped": len(rows) == repeats.MOST})
    return {"html": html, "records": [row.pk for row, _ in rows]}


@endpoint(protocol.RecordRequest)
def pulse(membership: Membership, sent: protocol.RecordRequest) -> dict[str, Any]:
    """Renew the lease on the record that is on screen, and give the counts for the page's heading."""
    if sent.record:
        leases.renew(membership, sent.view.tab, sent.record)
    held, done = progress.held_and_done_today(membership.project, membership.user_id)
    return {"held": held, "done": done}


def _asked_type(request: HttpRequest, project_id: int) -> Project:
    project, asked = member(request, project_id).project, request.GET.get("type")
    if asked in (None, str(project.pk)):
        return project
    if (other := next((each for each in project.other_types if str(each.pk) == asked), None)) is None:
        raise Http404
    return other


def _listing(found: finding.Found, vocabulary: Vocabulary | None) -> dict[str, Any]:
    listed = lines.told_apart(lines.of_hits(found.hits), vocabulary.pk) if vocabulary else []
    return {
        "html": render_to_string(
            "review/bench/lines.html", {"lines": listed, "by_meaning": found.by_meaning}
        ),
        "codes": [line.code for line in listed],
        "exact": any(line.exact for line in listed),
        "shown": bench.seal(lines.shown(listed)),
    }
