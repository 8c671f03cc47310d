"""Points a process whose settings are already loaded at services that were started since."""

from collections.abc import Mapping

from django.conf import settings
from django.db import connection

from reviewapp.celery import app
from reviewapp.stack import addresses
from reviewapp.stack.home import Home


def connect(home: Home, environment: Mapping[str, str]) -> None:
    connection.close()
    # In place, because every thread's connection shares this dictionary.
    connection.settings_dict.update(addresses.database(environment["DATABASE_URL"], home))
    settings.OLLAMA_HOST = addresses.ollama_url(environment["OLLAMA_HOST"])
    settings.ENCODER_URL = environment.get("ENCODER_URL", "").rstrip("/")
    settings.CELERY_BROKER_URL = addresses.broker(environment["REDIS_URL"], home)
    app.conf.update(CELERY_BROKER_URL=settings.CELERY_BROKER_URL)
    # Celery has no public way to drop the connections that it made to the previous broker.
    app._pool = app.amqp._producer_pool = None  # type: ignore[attr-defined]
