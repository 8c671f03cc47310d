"""What a user would miss if an upgrade lost it, read as the product reads it."""

from django.core.files.storage import default_storage
from django.test import Client

from reviewapp.accounts.models import User
from reviewapp.projects.models import Document, Project
from reviewapp.review import progress
from reviewapp.review.current import current_mentions
from reviewapp.review.models import Decision
from reviewapp.runs import storage
from reviewapp.runs.models import Run

PASSWORD = "the stored lead's phrase"


def contents(pages):
    lead, project = User.objects.get(username="lead"), Project.objects.get()
    documents, counts = list(Document.objects.order_by("pk")), progress.counts(project)
    client = Client(SERVER_NAME="localhost")
    client.force_login(lead)
    return {
        "signs in": lead.check_password(PASSWORD),
        "texts": [each.text for each in documents],
        "mentions": [
            f"{each.segments} {each.quote} {each.codes} {each.status}"
            for mentions in current_mentions(documents).values()
            for each in mentions
        ],
        "counts": [counts.held, counts.shipped, counts.reviewed],
        "decisions": [f"{each.kind} {each.user} {each.token}" for each in Decision.objects.order_by("pk")],
        "runs": [
            f"{run} {run.rule} {run.config.entity} {run.calls.count()}" for run in Run.objects.order_by("pk")
        ],
        "evidence": [
            f"{len(each.menu)} {[vote.code for vote in each.voting.votes]} {each.judgement.outcome}"
            for each in storage.load(list(Run.objects.latest("pk").records.order_by("pk")))
        ],
        "weights": default_storage.open(project.learners.get().weights.name).read().decode(),
        "pages that do not open": [page for page in pages if client.get(page).status_code != 200],
    }
