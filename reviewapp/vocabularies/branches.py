"""The parts of a vocabulary that a project's answers must come from."""

from collections.abc import Sequence

from django.db import transaction

from pipeline.formats.report import listed
from reviewapp.accounts.models import User
from reviewapp.errors import UserError
from reviewapp.projects.access import Can, log, require
from reviewapp.projects.models import Project
from reviewapp.vocabularies.models import Concept, Vocabulary


@transaction.atomic
def set_branches(*, user: User, project: Project, codes: Sequence[str]) -> None:
    """No codes allows the whole vocabulary. Codes that the project already has are not checked again."""
    require(user, project, Can.MANAGE)
    added = [code for code in codes if code not in project.branches]
    if unknown := [code for code, concept in _look_up(project, added).items() if concept is None]:
        raise UserError(f"The project's vocabulary has no current concept with the code {listed(unknown)}.")
    project.branches = list(dict.fromkeys(codes))
    project.save(update_fields=["branches"])
    log(user, project, f"allowed {', '.join(project.branches) or 'the whole vocabulary'}")


def named_branches(project: Project) -> dict[str, Concept | None]:
    """Each allowed code with its concept, or None where the current release has retired or lost it."""
    return _look_up(project, project.branches)


def lost_branches(vocabulary: Vocabulary, branches: Sequence[str]) -> list[str]:
    """Those that the release has retired, or does not have."""
    current = vocabulary.concepts.filter(code__in=branches, active=True).values_list("code", flat=True)
    return sorted(set(branches) - set(current))


def require_branches(vocabulary: Vocabulary, branches: Sequence[str]) -> None:
    """A retired concept has usually lost its children, so nothing under it could be proposed."""
    if lost := lost_branches(vocabulary, branches):
        raise UserError(
            f"{vocabulary} has no {', '.join(lost)} among its current concepts. "
            "Change the project's allowed branches."
        )


def _look_up(project: Project, codes: Sequence[str]) -> dict[str, Concept | None]:
    current = Concept.objects.filter(vocabulary__project=project, vocabulary__current=True, active=True)
    found = {concept.code: concept for concept in current.filter(code__in=codes)}
    return {code: found.get(code) for code in codes}
