"""What an administrator does to accounts."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import F, QuerySet

from reviewapp.accounts import resetting
from reviewapp.accounts.models import ServerEvent, User
from reviewapp.errors import UserError
from reviewapp.projects.access import give_role, lock_project, log_shared
from reviewapp.projects.models import Invitation, Membership, Project, Role
from reviewapp.review import assignments
from reviewapp.review.models import Lease


def require_administrator(user: User) -> None:
    if not user.is_superuser:
        raise PermissionDenied("Only an administrator of this server can do that.")


@transaction.atomic
def set_active(*, user: User, person: User, active: bool) -> None:
    """Switched off, a person's sessions, tokens and links end for good. Their decisions and roles stay."""
    _change(user, person, is_active=active)
    if not active:
        User.objects.filter(pk=person.pk).update(times_switched_off=F("times_switched_off") + 1)
        person.tokens.all().delete()
        Lease.objects.filter(user=person).delete()
        for project in Project.objects.filter(memberships__user=person, first_type=None):
            assignments.release(project, person)
        # Or they could come back, under another name, through a link of their own.
        Invitation.objects.filter(invited_by=person).delete()
    ServerEvent.objects.create(
        actor=user, action=f"switched {'on' if active else 'off'} the account {person}"
    )


@transaction.atomic
def set_administrator(*, user: User, person: User, administers: bool) -> None:
    _change(user, person, is_superuser=administers)
    action = f"made {person} an administrator" if administers else f"made {person} an ordinary user"
    ServerEvent.objects.create(actor=user, action=action)


def reset_link(*, user: User, person: User) -> str:
    require_administrator(user)
    if not person.is_active:
        raise UserError(f"The account {person} is switched off. Switch it on first.")
    ServerEvent.objects.create(actor=user, action=f"made a link that sets the password of {person}")
    return resetting.link_for(person)


def leaderless() -> QuerySet[Project]:
    leads = Membership.objects.filter(role=Role.LEAD, user__is_active=True)
    return Project.objects.filter(first_type=None).exclude(pk__in=leads.values("project")).order_by("name")


@transaction.atomic
def take_over(*, user: User, project: Project) -> None:
    require_administrator(user)
    if not leaderless().filter(pk=project.pk).exists():
        raise UserError(f"{project} has a lead. Ask them for an invitation.")
    give_role(lock_project(project.pk), user, Role.LEAD)
    log_shared(user, project, "took over as lead, since no lead had an active account")
    ServerEvent.objects.create(actor=user, action=f"took over the project {project}")


def _change(user: User, person: User, **fields: bool) -> None:
    # Read afresh and locked, or two administrators could remove each other at the same moment.
    administrators = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    if user not in administrators.select_for_update(no_key=True):
        raise PermissionDenied("Only an administrator of this server can do that.")
    if person == user:
        raise UserError("Another administrator must do that, so that the server always has one.")
    User.objects.filter(pk=person.pk).update(**fields)
