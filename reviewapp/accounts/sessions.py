"""Django's sessions and allauth's sign-in, with the two queries that every request makes prepared."""

from typing import Any

from allauth.account.auth_backends import AuthenticationBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.db.models.functions import Now

from reviewapp.accounts.models import User
from reviewapp.prepared import first, prepared


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        key = self.session_key or ""
        stored = first(_stored(key=key)) if key.isalnum() else None
        return super().load() if stored is None else self.decode(stored)


class Backend(AuthenticationBackend):  # type: ignore[misc]
    def get_user(self, user_id: int) -> User | None:
        return first(_active(user=user_id))


@prepared
def _stored(*, key: str) -> QuerySet[Session, str]:
    live = Session.objects.filter(session_key=key, expire_date__gt=Now())
    return live.values_list("session_data", flat=True)


@prepared
def _active(*, user: int) -> QuerySet[User]:
    return User.objects.filter(pk=user, is_active=True)
