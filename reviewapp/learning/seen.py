"""The texts that a run learned from, and so may not be measured on."""

from django.db.models.functions import MD5

from reviewapp.projects.models import Document
from reviewapp.review.models import Decision
from reviewapp.runs.models import Run


def texts_learned_from(run: Run) -> set[str]:
    """The texts' digests. A tagger and a track record keep what they saw, even if it was undone since."""
    known = Decision.objects.filter(
        project=run.project_id, kind__in=[Decision.Kind.MENTIONS, Decision.Kind.COMPLETE]
    ).not_undone(run.last_decision)
    remembered = Document.objects.filter(pk__in=known.values("document")).values_list(MD5("text"), flat=True)
    learner = run.project.learners.filter(number=run.config.learner)
    fit = run.project.calibrations.filter(pk=run.config.calibration)
    learned = (rows.values_list("texts", flat=True).first() or () for rows in (learner, fit))
    return set(remembered).union(*learned)
