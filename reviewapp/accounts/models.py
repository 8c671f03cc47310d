from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A superuser administers the instance; what anyone may do in a project is their role there."""

    times_switched_off = models.PositiveIntegerField(default=0)
    """Sessions and password links hold for one value of it, so switching on again revives none."""

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}{self.times_switched_off}"
