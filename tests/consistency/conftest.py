import pytest

from reviewapp.consistency import planning, services
from reviewapp.consistency.planning import ExperimentRequest
from tests.consistency.models import POST, Lister


@pytest.fixture
def start(project, lead, models, work):
    """Starts an experiment of one small cell, unless keywords widen it."""
    models.script = Lister([["rash", "nausea"], ["rash", "gout"]], deny={"gout"})

    def started(**changes):
        usual = {"models": ["reader"], "text": POST, "pairs": ["soft"], "temperatures": [0.4], "trials": 2}
        plan = planning.plan(
            user=lead, project=project, requested=ExperimentRequest("symptoms", **usual | changes)
        )
        return services.start(user=lead, plan=plan)

    return started
