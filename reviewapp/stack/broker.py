"""The embedded Redis, which carries Celery's messages and keeps nothing on disk."""

from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from reviewapp.stack import control, programs
from reviewapp.stack.addresses import LOOPBACK
from reviewapp.stack.home import Home, write_private
from reviewapp.stack.processes import Service

PACKAGES = ["redis-server >=7"]


def url(home: Home, port: int) -> str:
    return f"redis://:{home.secret('redis-password')}@{LOOPBACK}:{port}/0"


def start(home: Home, address: str) -> None:
    """Returns when the Redis at `address`, which came from `url`, answers."""
    binaries = programs.install(home, "redis", PACKAGES, instead="REDIS_URL")
    parts = urlsplit(address)
    # In a file, because every user of the machine can read a command line.
    config = home.run / "redis.conf"
    lines = [
        f"bind {LOOPBACK}",
        f"port {parts.port}",
        f"requirepass {parts.password}",
        'save ""',
        "dbfilename holdback-never-saved.rdb",
        "maxmemory-policy noeviction",
    ]
    write_private(config, "\n".join(lines))
    control.start(home, Service("redis", [str(binaries / "redis-server"), str(config)], stops_last=True))
    control.wait_for(home, ["redis"], lambda: not fault(address))


def fault(address: str) -> str:
    """Why Redis does not answer, or nothing if it does."""
    once = Retry(NoBackoff(), 0)
    try:
        with redis.Redis.from_url(address, socket_timeout=3, socket_connect_timeout=3, retry=once) as client:
            client.ping()
    except redis.RedisError as error:
        return str(error)
    return ""
