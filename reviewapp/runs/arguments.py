"""What the commands that work in a project share: naming it, saying who asks, and common values."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Mapping
from typing import Any

from pipeline.formats.source import storable
from reviewapp.accounts.models import User
from reviewapp.errors import UserError
from reviewapp.projects.models import Project
from reviewapp.runs import headless


def add_project(parser: ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help="its name, or the number in its address")
    parser.add_argument(
        "--user", metavar="USERNAME", help="who is asking; by default the first administrator"
    )


def asker(given: Mapping[str, Any]) -> tuple[User, Project]:
    """The person and the project that `add_project`'s arguments name."""
    user, asked = user_called(given["user"]), given["project"]
    own = list(Project.objects.filter(memberships__user=user).order_by("pk"))
    found = [each for each in own if str(each.pk) == asked] or [each for each in own if each.name == asked]
    if len(found) == 1:
        return user, found[0]
    listed = "; ".join(f"{each.pk}: {each}" for each in found or own) or "none"
    if found:
        raise UserError(f"Several projects are called “{asked}”. Give the number of one ({listed}).")
    raise UserError(f"{user.username} is in no project “{asked}”. Their projects: {listed}.")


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
