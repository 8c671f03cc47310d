from django.conf import settings
from django.db import models
from django.utils import timezone


class Event(models.Model):
    """A change that no project's own log can keep."""

    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    action = models.TextField()
    """Completes a sentence that starts with the actor."""
    at = models.DateTimeField(default=timezone.now)
