from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.utils import timezone

from pipeline.text.wording import printable
from reviewapp.accounts.models import User
from reviewapp.api import tokens
from reviewapp.console import arguments
from reviewapp.errors import UserError
from reviewapp.stack.terminal import say


class Command(BaseCommand):
    help = "Create, list or revoke a person's tokens for the API."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["create", "list", "revoke"])
        parser.add_argument("name", metavar="NAME", nargs="?", default="", help="what the token is for")
        parser.add_argument("--user", metavar="USERNAME", help="whose; by default the first administrator's")

    def handle(self, *args: Any, action: str, name: str, **given: Any) -> None:
        if action != "list" and not name:
            raise CommandError(f'Name the token: holdback token {action} "Nightly export"')
        try:
            user = arguments.user_called(given["user"])
            if action == "create":
                self.stdout.write(tokens.create_token(user=user, name=name))
                say(f"This token acts as {user.username}. It cannot be shown again.")
            elif action == "revoke":
                _revoke(user, printable(name))
            else:
                self._list(user)
        except UserError as error:
            raise CommandError(str(error)) from error

    def _list(self, user: User) -> None:
        for token in user.tokens.order_by("pk"):
            at = token.last_used_at
            used = f"last used {timezone.localtime(at):%Y-%m-%d %H:%M}" if at else "never used"
            self.stdout.write(f"{token}\t...{token.ending}\t{used}")


def _revoke(user: User, name: str) -> None:
    if (token := user.tokens.filter(name=name).first()) is None:
        raise UserError(f"{user.username} has no token called “{name}”. See `holdback token list`.")
    tokens.revoke_token(user=user, token=token)
    say(f"“{name}” is revoked.")
