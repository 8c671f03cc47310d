"""Adding and naming a project's entity types, and finding the one that a file's label means."""

from collections.abc import Collection, Iterable

import regex
from django.db import transaction

from reviewapp.accounts.models import User
from reviewapp.errors import UserError
from reviewapp.projects.access import Can, lock_project, log, log_shared, require
from reviewapp.projects.checks import check_fields
from reviewapp.projects.models import Colour, Membership, Project
from reviewapp.projects.services import describe

MOST_TYPES = len(Colour)
# Formats write a type's name without quoting, and PubTator puts "Denied" before it.
_NAME = regex.compile(r"(?!Denied)[\p{L}\p{N}][\p{L}\p{N}\p{M}\p{P} ]{0,99}(?<! )")


@transaction.atomic
def add_type(
    *, user: User, project: Project, type_name: str, entity: str, guidelines: str = "", first_name: str = ""
) -> Project:
    """It starts with the first type's attributes and cues. `first_name` names that type, if it is unnamed."""
    require(user, project, Can.MANAGE)
    home = lock_project(project.home_id)
    if not home.type_name:
        if not first_name.strip():
            raise UserError("With two entity types, each needs a name. Name the first one too.")
        name_type(user=user, project=home, type_name=first_name)
        project.refresh_from_db(fields=["type_name"])
    if not (free := [each for each in Colour if each not in home.types.values_list("colour", flat=True)]):
        raise UserError(f"A project can have {MOST_TYPES} entity types.")
    copied = {name: getattr(home, name) for name in (*Project.SHARED, "stored_attributes", "stored_cues")}
    added = Project(
        first_type=home,
        colour=free[0],
        type_name=checked_name(type_name, home.types.values_list("type_name", flat=True)),
        **copied,
    )
    describe(added, home.name, entity, guidelines)
    check_fields(added, "type_name")
    added.save()
    Membership.objects.bulk_create(
        Membership(project=added, user_id=each.user_id, role=each.role) for each in home.memberships.all()
    )
    vars(project).pop("other_types", None)
    log_shared(user, home, f"added the entity type {added.type_name}")
    return added


@transaction.atomic
def name_type(*, user: User, project: Project, type_name: str, colour: str = "") -> None:
    """Exports from now on have the new name. A project's only type may also have none."""
    require(user, project, Can.MANAGE)
    lock_project(project.home_id)
    others = list(project.types.exclude(pk=project.pk))
    project.type_name = (
        checked_name(type_name, (each.type_name for each in others)) if others or type_name.strip() else ""
    )
    project.colour = colour or project.colour
    if same := next((each for each in others if each.colour == project.colour), None):
        raise UserError(f"{same.type_name} has that colour already. Choose another.")
    check_fields(project, "type_name", "colour")
    project.save(update_fields=["type_name", "colour"])
    log(user, project, f"named the entity type “{project.type_name}”")


def type_called(project: Project, name: str) -> Project:
    types = list(project.types)
    if found := next((each for each in types if each.type_name.casefold() == name.casefold()), None):
        return found
    known = ", ".join(each.type_name for each in types) or "one, which has no name"
    raise UserError(f"{project} has no entity type “{name}”. It has {known}.")


def type_with_id(project: Project, pk: int | None) -> Project:
    """With no id, the type that the project is seen from."""
    if pk in (None, project.pk):
        return project
    if found := next((each for each in project.other_types if each.pk == pk), None):
        return found
    raise UserError("This project has no such entity type. Reload the page.")


def labels_of(project: Project, labels: Collection[str]) -> set[str]:
    """Which of a file's labels mean this entity type.

    A label means the type of its name. With one type, all do. Where none has the first type's name,
    that type takes those that name no other.
    """
    if not project.other_types:
        return set(labels)
    if own := {each for each in labels if each.casefold() == project.type_name.casefold()}:
        return own
    taken = {each.type_name.casefold() for each in project.other_types}
    return set() if project.first_type_id else {each for each in labels if each.casefold() not in taken}


def checked_name(name: str, taken: Iterable[str]) -> str:
    if not _NAME.fullmatch(name := name.strip()):
        raise UserError(
            "A type's name goes into files as a label, so it has only letters, digits and punctuation, "
            "and does not begin with “Denied”: Drug, Side-effect."
        )
    if any(each.casefold() == name.casefold() for each in taken):
        raise UserError(f"There is an entity type called {name} already.")
    return name
