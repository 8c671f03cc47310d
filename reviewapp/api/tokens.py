"""Making, revoking and recognising personal tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from pipeline.text.wording import printable
from reviewapp.accounts.models import ServerEvent, User
from reviewapp.api.models import ApiToken
from reviewapp.errors import UserError
from reviewapp.projects.checks import check_fields

MOST_TOKENS = 50
_PREFIX = "hb_"
# A script that pages through a million records should not write a row for each request.
_NOTED_EVERY = timedelta(minutes=1)


@transaction.atomic
def create_token(*, user: User, name: str) -> str:
    """Returns the secret. Only its hash is kept, so it cannot be shown again."""
    secret = _PREFIX + secrets.token_hex(24)
    token = ApiToken(user=user, name=printable(name), secret_hash=_hash(secret), ending=secret[-4:])
    check_fields(token, "name")
    User.objects.select_for_update(no_key=True).get(pk=user.pk)
    taken = set(user.tokens.values_list("name", flat=True))
    if token.name in taken:
        raise UserError(f"There is a token called “{token}” already. Revoke it, or choose another name.")
    if len(taken) >= MOST_TOKENS:
        raise UserError(f"One person can have {MOST_TOKENS} tokens. Revoke one that is no longer used.")
    token.save()
    ServerEvent.objects.create(actor=user, action=f"made the API token “{token}”")
    return secret


def revoke_token(*, user: User, token: ApiToken) -> None:
    if token.user_id != user.pk:
        raise PermissionDenied("Only its owner can revoke a token.")
    token.delete()
    ServerEvent.objects.create(actor=user, action=f"revoked the API token “{token}”")


class RevokeOnNewPassword:
    """A new password ends a person's tokens, as it ends their sessions: an intruder may have made one.

    It is among settings.AUTH_PASSWORD_VALIDATORS, which Django tells of a new password however it was set.
    """

    def password_changed(self, password: str, user: User) -> None:
        for token in user.tokens.order_by("pk"):
            revoke_token(user=user, token=token)

    def validate(self, password: str, user: User | None = None) -> None:
        """Every password passes."""

    def get_help_text(self) -> str:
        return "A new password revokes your API tokens."


def owner_of(secret: str) -> User | None:
    """Whom a secret stands for, if their account is active. The use is noted."""
    tokens = ApiToken.objects.filter(secret_hash=_hash(secret), user__is_active=True)
    if (token := tokens.select_related("user").first()) is None:
        return None
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > _NOTED_EVERY:
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.user


def _hash(secret: str) -> str:
    # The secret is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
