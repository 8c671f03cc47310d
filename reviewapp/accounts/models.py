from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone


class User(AbstractUser):
    """A superuser administers the instance; what anyone may do in a project is their role there."""

    times_switched_off = models.PositiveIntegerField(default=0)
    """Sessions and password links hold for one value of it, so switching on again revives none."""

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}{self.times_switched_off}"


class ServerEvent(models.Model):
    """An entry in the administrator's activity log: a change that belongs to no project."""

    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    action = models.TextField()
    """Completes a sentence that starts with the actor."""
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        db_table = "operations_event"
