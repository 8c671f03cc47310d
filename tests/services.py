"""A private Postgres and Redis, started when the first test needs the database."""

import tempfile
from pathlib import Path

import pytest
from django.conf import settings
from django.core.cache import caches

from reviewapp.stack import addresses, broker, control, postgres
from reviewapp.stack.connect import connect
from reviewapp.stack.home import Home


@pytest.fixture(scope="session")
def stores():
    """The environment variables that name the test session's Postgres and Redis."""
    # A home of their own, so that a `holdback` command run by a test does not take them for its stack.
    with (
        tempfile.TemporaryDirectory(prefix="holdback-stores-") as folder,
        control.supervised(home := Home(Path(folder))),
    ):
        database_port, redis_port = addresses.free_ports(2)
        urls = {"DATABASE_URL": postgres.url(home, database_port), "REDIS_URL": broker.url(home, redis_port)}
        broker.start(home, urls["REDIS_URL"])
        postgres.start(home, urls["DATABASE_URL"], durable=False)
        yield urls


@pytest.fixture(scope="session")
def django_db_modify_db_settings(stores):
    connect(Home.locate(), stores | {"OLLAMA_HOST": settings.OLLAMA_HOST})


@pytest.fixture(autouse=True)
def _forget_rate_limits():
    for cache in caches.all():
        cache.clear()
