from django.apps import AppConfig

from reviewapp.celery import app


class StackConfig(AppConfig):
    name = "reviewapp.stack"

    def ready(self) -> None:
        # Makes Holdback's Celery application the one that shared tasks are sent through.
        app.set_default()
