"""What a run may know of people's decisions."""

from collections.abc import Collection, Mapping

from reviewapp.review import wordings as decided
from reviewapp.runs.models import Run


class DecisionMemory:
    """The project's decisions as they stood when the run started."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def settled(self, wordings: Collection[str]) -> Mapping[str, tuple[str, ...]]:
        if not self._run.last_decision:
            return {}
        return decided.settled(self._run.project, self._run.last_decision, wordings)
