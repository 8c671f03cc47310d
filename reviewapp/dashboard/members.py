"""Who is in a project: invitations, roles and removal."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.accounts.models import User
from reviewapp.errors import UserError
from reviewapp.projects.access import Can, give_role, lock_project, log_shared, require
from reviewapp.projects.models import Invitation, Membership, Project, Role
from reviewapp.review import assignments

INVITATION_LIFE = timedelta(days=7)


@transaction.atomic
def invite(*, user: User, project: Project, role: Role, note: str = "") -> str:
    """Returns the link's token. Only its hash is kept, so it cannot be shown again."""
    require(user, project, Can.MANAGE)
    token = secrets.token_urlsafe(24)
    project.home.invitations.create(
        role=role,
        note=note,
        token_hash=_hash(token),
        invited_by=user,
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    log_shared(user, project, f"made an invitation for a new {role.label.lower()}")
    return token


@transaction.atomic
def revoke_invitation(*, user: User, invitation: Invitation) -> None:
    require(user, invitation.project, Can.MANAGE)
    invitation.delete()
    log_shared(
        user, invitation.project, f"revoked an invitation for a new {invitation.get_role_display().lower()}"
    )


def open_invitation(token: str) -> Invitation | None:
    return _open(token).select_related("project", "invited_by").first()


@transaction.atomic
def accept_invitation(*, user: User, token: str) -> Membership:
    """A member keeps their role and leaves the link unused, so a lead can safely try their own link."""
    invitation = _open(token).select_for_update().first()
    if invitation is None:
        raise UserError(
            "This invitation has just been used or revoked. Ask the project's lead for a new one."
        )
    project = lock_project(invitation.project_id)
    membership, joined = project.memberships.get_or_create(user=user, defaults={"role": invitation.role})
    if joined:
        give_role(project, user, membership.role)
        invitation.delete()
        log_shared(user, project, f"joined as {membership.get_role_display().lower()}")
    return membership


@transaction.atomic
def change_role(*, user: User, membership: Membership, role: Role) -> None:
    project = _locked_for(user, membership)
    if role != Role.LEAD:
        _give_up_leading(membership)
    if not Can.REVIEW.allows(role):
        assignments.release(project, membership.user)
    give_role(project, membership.user, role)
    log_shared(user, project, f"changed the role of {membership.user} to {role.label.lower()}")


@transaction.atomic
def remove_member(*, user: User, membership: Membership) -> None:
    """Their decisions stay in the project."""
    project = _locked_for(user, membership)
    _give_up_leading(membership)
    assignments.release(project, membership.user)
    Membership.objects.filter(project__in=project.types, user=membership.user).delete()
    log_shared(user, project, f"removed {membership.user} from the project")


def _locked_for(user: User, membership: Membership) -> Project:
    # Two leads who step down at once must not each count on the other.
    project = lock_project(membership.project.home_id)
    require(user, project, Can.MANAGE)
    return project


def _give_up_leading(membership: Membership) -> None:
    project = membership.project
    if (
        not project.memberships.filter(role=Role.LEAD, user__is_active=True)
        .exclude(pk=membership.pk)
        .exists()
    ):
        raise UserError("A project needs a lead. Make somebody else a lead first.")
    # Or a former lead could come back through a link of their own.
    project.home.invitations.filter(invited_by=membership.user).delete()


def _open(token: str) -> QuerySet[Invitation]:
    return Invitation.objects.filter(token_hash=_hash(token), expires_at__gt=timezone.now())


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
