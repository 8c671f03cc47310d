"""What the commands that work in a project share: naming it, saying who asks, and common values."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable, Mapping
from typing import Any

from django.db.models import QuerySet

from pipeline.formats.source import storable
from reviewapp.accounts.models import User
from reviewapp.console import headless
from reviewapp.errors import UserError
from reviewapp.projects.models import Project


def add_project(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help="its name, or the number in its address")
    parser.add_argument(
        "--user", metavar="USERNAME", help="who is asking; by default the first administrator"
    )


def asker(given: Mapping[str, Any]) -> tuple[User, Project]:
    """The person and the project that `add_project`'s arguments name."""
    user = user_called(given["user"])
    own = Project.objects.filter(memberships__user=user)
    return user, project_called(given["project"], own, f"{user.username} is in")


def project_called(asked: str, among: QuerySet[Project], whose: str) -> Project:
    """By number first, since a project's name may be another's number. `whose` opens the refusal."""
    known = list(among.order_by("pk"))
    found = [each for each in known if str(each.pk) == asked] or [
        each for each in known if each.name == asked
    ]
    if len({each.home_id for each in found}) == 1:
        return found[0]
    if found:
        raise UserError(f"Several projects are called “{asked}”. Give the number of one ({listed(found)}).")
    raise UserError(f"{whose} no project “{asked}”. To choose from: {listed(known)}.")


def listed(projects: Iterable[Project]) -> str:
    return (
        "; ".join(f"{each.pk}: {each}" + f" ({each.type_name})" * bool(each.other_types) for each in projects)
        or "none"
    )


def user_called(username: str | None) -> User:
    if username is None:
        return headless.administrator()
    if user := User.objects.filter(username=storable(username), is_active=True).first():
        return user
    raise UserError(f"There is no user called “{username}”.")


def count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 10**9:
        raise ArgumentTypeError("give a whole number from 1 up to a billion")
    return int(text)


def seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise ArgumentTypeError(f"give a whole number from 0 to {2**31 - 1}")
    return int(text)


def pair(text: str) -> tuple[str, str]:
    key, sign, value = text.partition("=")
    if not (key and sign):
        raise ArgumentTypeError("give a name, an equals sign and a value")
    return key, value
