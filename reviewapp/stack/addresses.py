"""Where services listen: reading their URLs, and finding ports for the embedded ones."""

import random
import socket
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from pipeline.llm.backends import APIS, Address
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home

LOOPBACK = "127.0.0.1"
# Below the range that kernels give to outgoing connections, which could take the port of a service
# while it restarts.
_PRIVATE_PORTS = range(20000, 32000)


def database(url: str, home: Home) -> dict[str, Any]:
    """Django's settings for a database URL. With none, a socket that is not there: never a stranger's."""
    if not url:
        return {"ENGINE": "django.db.backends.postgresql", "NAME": "holdback", "HOST": str(home.run)}
    _require_scheme("DATABASE_URL", url, "postgresql", "postgres")
    config: dict[str, Any] = environ.Env.db_url_config(url)
    options = config.setdefault("OPTIONS", {})
    options.setdefault("connect_timeout", 10)
    # For `reviewapp.prepared`. No other query binds its parameters on the server.
    options["prepare_threshold"] = 0
    options["options"] = f"{options.get('options', '')} -c plan_cache_mode=force_generic_plan".strip()
    return config


def broker(url: str, home: Home) -> str:
    """Celery's broker for a Redis URL. With none, a socket that is not there."""
    if not url:
        return f"redis+socket://{home.run / 'no-redis'}"
    _require_scheme("REDIS_URL", url, "redis", "rediss")
    parts = urlsplit(url)
    if parts.scheme == "redis":
        return url
    # Unless it is told to, Celery checks no certificate.
    options = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"} | dict(parse_qsl(parts.query))
    return parts._replace(query=urlencode(options)).geturl()


def mail_server(url: str) -> dict[str, Any]:
    """Django's settings for an SMTP URL."""
    _require_scheme("HOLDBACK_EMAIL_URL", url, "smtp+tls", "smtp+ssl", "smtp")
    config: dict[str, Any] = environ.Env.email_url_config(url)
    return config


def ollama_url(host: str) -> str:
    """OLLAMA_HOST as a full URL. As for Ollama itself, the scheme and the port may be left out."""
    if "://" in host:
        _require_scheme("OLLAMA_HOST", host, "http", "https")
        return host.rstrip("/")
    _require_scheme("OLLAMA_HOST", f"http://{host}", "http")
    parts = urlsplit(f"http://{host}")
    name = parts.hostname or LOOPBACK
    return f"http://{authority(name, parts.port or 11434)}{parts.path.rstrip('/')}"


def model_server(url: str) -> Address:
    """One of HOLDBACK_MODEL_SERVERS. Its options are in the query."""
    name = "HOLDBACK_MODEL_SERVERS"
    _require_scheme(name, url, "http", "https")
    base, _, query = url.partition("?")
    options = dict(parse_qsl(query, keep_blank_values=True))
    api, most = options.pop("api", "ollama"), options.pop("concurrency", "1")
    if options or api not in APIS or not most.isdecimal() or not int(most):
        raise ImproperlyConfigured(
            f"In {name}, {without_password(base)} takes api={' or api='.join(APIS)}, "
            "and concurrency= a whole number above 0."
        )
    return Address(base.rstrip("/"), api, int(most))


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def without_password(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def check_free(host: str, port: int) -> None:
    """Raises OSError if no server could listen there."""
    socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()


def free_ports(count: int) -> list[int]:
    found = []
    for port in random.SystemRandom().sample(_PRIVATE_PORTS, 200):
        try:
            check_free(LOOPBACK, port)
        except OSError:
            continue
        found.append(port)
        if len(found) == count:
            return found
    raise StackError(f"There is no free port on {LOOPBACK} for the embedded services.")


def _require_scheme(name: str, url: str, *schemes: str) -> None:
    try:
        parts = urlsplit(url)
        parts.port  # noqa: B018
    except ValueError:
        raise ImproperlyConfigured(
            f"{name} is not a valid URL. Check its port, and percent-encode any password."
        ) from None
    if parts.scheme not in schemes:
        raise ImproperlyConfigured(f"{name} must be a URL that starts with {schemes[0]}://.")
