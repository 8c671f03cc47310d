from importlib import import_module

from django.apps import AppConfig


class StackConfig(AppConfig):
    name = "reviewapp.stack"

    def ready(self) -> None:
        # Makes Holdback's Celery application the one that shared tasks are sent through.
        import_module("reviewapp.celery").app.set_default()
