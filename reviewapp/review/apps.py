from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


class ReviewConfig(AppConfig):
    name = "reviewapp.review"

    def ready(self) -> None:
        post_migrate.connect(_after_upgrade, sender=self)


def _after_upgrade(plan: Any = None, **_: Any) -> None:
    """The team's queues follow from decisions by rules that a release may correct, so it derives them anew.

    That takes today's models, which a migration may not use.
    """
    from reviewapp.review.settling import reconcile_waiting  # Models cannot be imported before `ready`.

    if plan and not any(backwards for _, backwards in plan):
        reconcile_waiting()
