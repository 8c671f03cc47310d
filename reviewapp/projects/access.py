"""Who may do what in a project. Every view and every change of state comes through here."""

from enum import Enum

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from reviewapp.accounts.models import User
from reviewapp.projects.models import Event, Membership, Project, Role


class Can(Enum):
    VIEW = frozenset(Role)
    REVIEW = frozenset({Role.LEAD, Role.ANNOTATOR})
    EXPORT = frozenset({Role.LEAD, Role.SCIENTIST})
    MANAGE = frozenset({Role.LEAD})

    def allows(self, role: str | None) -> bool:
        return role in self.value


def require(user: User, project: Project, can: Can) -> None:
    """For services: refuse unless the user's role in the project allows this."""
    _check(project.memberships.filter(user=user).values_list("role", flat=True).first(), can)


def member(request: HttpRequest, project_id: int, can: Can = Can.VIEW) -> Membership:
    """For views: the visitor's membership, with its project and user. Outsiders get a 404."""
    membership = get_object_or_404(
        Membership.objects.select_related("project", "user"), project_id=project_id, user_id=request.user.pk
    )
    # The page frame, error pages included, draws the project's navigation from this.
    request.membership = membership  # type: ignore[attr-defined]
    _check(membership.role, can)
    return membership


def log(user: User, project: Project, action: str) -> None:
    Event.objects.create(project=project, actor=user, action=action)


def _check(role: str | None, can: Can) -> None:
    if not can.allows(role):
        allowed = " or ".join(each.label.lower() for each in Role if can.allows(each))
        raise PermissionDenied(f"Only this project's {allowed} can do that.")
