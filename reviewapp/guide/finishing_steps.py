"""The lead's last steps: what still needs a person, and the download."""

from dataclasses import asdict, replace
from urllib.parse import urlencode

from django.db.models import Count, Q, QuerySet
from django.template.defaultfilters import pluralize

from pipeline.layers.refusal import Condition
from reviewapp.guide import estimates
from reviewapp.guide.models import Goal
from reviewapp.guide.steps import Button, Stage, Step
from reviewapp.guide.uncertified import last_certified_document, uncertified
from reviewapp.projects.models import Membership, Project
from reviewapp.review import progress, queue_counts, queues
from reviewapp.review.models import Pending
from reviewapp.review.queues import Order, Queue, Show
from reviewapp.runs.models import RecordTally, Run
from reviewapp.tallies import total

_LEFT_SHARE, _FEWEST_LEFT = 0.1, 200
"""The last held records of a large corpus are words that occur once: the most work for the least gain."""
_MOST_COUNTED = 20_000


def settling_step(lead: Membership) -> Step | None:
    """What only the lead can decide."""
    for show, things, why in (
        (Show.ADJUDICATION, "disagreement", "Two reviews differ, and the records wait for your word."),
        (Show.LEAD, "question", "An annotator passed these records on to you."),
    ):
        if count := queues.pending(lead, Pending.Needs(show)).count():
            button = Button.to("Start", "review:desk", lead.project_id, query=f"?show={show}")
            title, seconds = (
                f"Settle {count:,} {things}{pluralize(count)}",
                estimates.deciding(lead.project, count),
            )
            return Step(Stage.REVIEW, title, why, button, seconds=seconds, at_desk=True)
    return None


def review_step(lead: Membership, goal: Goal) -> Step | None:
    project = lead.project
    if goal.precision and (step := _new_documents_step(lead, goal.precision)):
        return step
    held = queue_counts.count(lead, Queue())
    if held > _may_stay_held(project, goal):
        why = (
            "Holdback is not sure of these. The most repeated words come first, and one decision can go "
            "to all their repeats."
        )
        return _reviewing(lead, Queue(), held, "held", why)
    if second := queue_counts.count(lead, Queue(Show.SECOND)):
        why = "Somebody has decided these once. You see them without that answer."
        return _reviewing(lead, Queue(Show.SECOND), second, "once-reviewed", why)
    if unchecked := _unchecked_run(project, goal):
        run, count = unchecked
        queue = Queue(Show.SHIPPED, corpus=run.corpus_id)
        if count := min(count, queue_counts.count(lead, queue)):
            why = "They passed Holdback's own checks, but no person has seen them."
            why += " There are too few for an audit to save work." if goal.precision else ""
            return _reviewing(lead, queue, count, "unchecked", why)
    return None


def download_step(project: Project) -> Step:
    """Of every entity type, as the download is."""
    held_in = {each: progress.held(each) for each in project.types}
    waiting = Pending.objects.filter(project__in=held_in, needs=Pending.Needs.SECOND).count()
    certified = any(total(_tallies(each).filter(_CERTIFIED)) for each in held_in)
    why = "Your documents with their codes, and the table of counts"
    why += ", with the certificate." if certified else "."
    others = [Button.to("See the results", "results:page", project.pk)]
    if held := sum(held_in.values()):
        why += (
            f" {held:,} record{pluralize(held, ' is,s are')} still held, and counted apart. Review them "
            "for fuller counts of rare concepts."
        )
        others.append(Button.to("Review the rest", "review:desk", max(held_in, key=held_in.__getitem__).pk))
    if waiting:
        why += f" {waiting:,} still wait{pluralize(waiting, 's,')} for a second reviewer."
    download = Button.to("Download results", "results:download", project.pk)
    return Step(Stage.DOWNLOAD, "Download the results", why, download, tuple(others), for_every_type=True)


_CERTIFIED = Q(progress.SHIPPED, conditions__contains=[Condition.CERTIFIED])


def _tallies(project: Project) -> QuerySet[RecordTally]:
    return RecordTally.objects.filter(run__project=project, run__active=True)


def _new_documents_step(lead: Membership, precision: float) -> Step | None:
    """Apart from the other held records, which a certified corpus may keep."""
    for run in lead.project.runs.filter(active=True).order_by("pk"):
        queue = Queue(corpus=run.corpus_id, after_document=last_certified_document(run, precision))
        if queue.after_document and (count := queue_counts.count(lead, queue)):
            why = (
                "Their documents came after the certificate, and they are too few for an audit of their own."
            )
            return _reviewing(lead, queue, count, "new", why)
    return None


def _may_stay_held(project: Project, goal: Goal) -> int:
    if not (precision := goal.precision):
        return 0
    runs = project.runs.filter(active=True)
    if any(not last_certified_document(run, precision) and uncertified(run, precision) for run in runs):
        return 0
    allowed = int(_LEFT_SHARE * total(_tallies(project)))
    return allowed if allowed >= _FEWEST_LEFT else 0


def _unchecked_run(project: Project, goal: Goal) -> tuple[Run, int] | None:
    """The first run that ships records which nobody has read, and which the goal does not let pass."""
    unchecked = progress.SHIPPED & ~_CERTIFIED if goal.precision else progress.SHIPPED
    for run in project.runs.filter(active=True).order_by("pk"):
        if count := total(run.record_tallies.filter(unchecked)):
            return run, count
    return None


def _reviewing(lead: Membership, queue: Queue, count: int, kind: str, why: str) -> Step:
    project, decisions = lead.project, count
    # Ordering by repeats reads the whole queue, which a very long one makes slow.
    if is_short := count <= _MOST_COUNTED:
        decisions = queues.records(lead, queue).aggregate(words=Count("wording", distinct=True))["words"]
    asked = asdict(replace(queue, order=Order.REPEATED if is_short else Order.DOCUMENT))
    query = "?" + urlencode({name: value for name, value in asked.items() if value})
    return Step(
        Stage.REVIEW,
        f"Review {count:,} {kind} record{pluralize(count)}",
        why,
        Button.to("Start reviewing", "review:desk", project.pk, query=query),
        (Button.to("Download what is there", "results:download", project.pk),),
        estimates.deciding(project, min(decisions, count)),
        short=f"{count:,} to review",
        at_desk=True,
    )
