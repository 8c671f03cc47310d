"""Where each service of an instance is, and which of them are embedded."""

import ipaddress
import os
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

from reviewapp.stack import addresses, broker, environment, postgres
from reviewapp.stack.addresses import LOOPBACK
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home, read_json, write_json

# The variable that replaces each embedded service.
VARIABLES = {
    "postgres": "DATABASE_URL",
    "redis": "REDIS_URL",
    "ollama": "OLLAMA_HOST",
    "encoder": "ENCODER_URL",
}
_EMBEDDED = "HOLDBACK_EMBEDDED"
_BIND = "HOLDBACK_BIND"
_USUAL_PORTS = range(8000, 8100)


@dataclass(frozen=True)
class StackPlan:
    """The variables that a running stack publishes, so that its processes and later commands agree."""

    environment: dict[str, str]

    @classmethod
    def published(cls, home: Home) -> Self | None:
        variables = read_json(home.published)
        return cls(variables) if variables else None

    @classmethod
    def settle(cls, home: Home) -> Self:
        """The running stack's plan, or else a new one."""
        given = _given()
        if running := cls.published(home):
            for name in VARIABLES.values():
                if name in given and given[name] != running.environment[name]:
                    raise StackError(f"The stack is running with another {name}. Run `holdback down` first.")
            return running
        home.secret("secret-key")
        database, redis, ollama, encoder = addresses.free_ports(4)
        embedded = {
            "DATABASE_URL": postgres.url(home, database),
            "REDIS_URL": broker.url(home, redis),
            "OLLAMA_HOST": f"http://{LOOPBACK}:{ollama}",
            "ENCODER_URL": f"http://{LOOPBACK}:{encoder}",
            _EMBEDDED: " ".join(service for service, name in VARIABLES.items() if name not in given),
        }
        return cls(embedded | given | {"HOLDBACK_HOME": str(home.path)})

    def publish(self, home: Home) -> None:
        write_json(home.published, self.environment)

    def embeds(self, service: str) -> bool:
        return service in self.environment.get(_EMBEDDED, "").split()

    def address(self, service: str) -> str:
        given = self.environment.get(VARIABLES[service], "")
        return addresses.ollama_url(given) if service == "ollama" else given.rstrip("/")

    @property
    def bind(self) -> str:
        """Where the pages are served, or nothing for a stack without pages."""
        return self.environment.get(_BIND, "")

    @property
    def url(self) -> str:
        parts = urlsplit(f"http://{self.bind}")
        everywhere = {"0.0.0.0": LOOPBACK, "::": "[::1]"}.get(parts.hostname or "")
        return f"http://{everywhere}:{parts.port}" if everywhere else parts.geturl()

    def serving(self, host: str | None, port: int | None) -> Self:
        """This plan with pages. Without a port, the first of the usual ones that is free."""
        if self.bind:
            parts = urlsplit(self.url)
            if self.bind != addresses.authority(host or self._host(), port or parts.port or 0):
                raise StackError(f"Holdback is already running at {self.url}. Run `holdback down` first.")
            return self
        host = host or LOOPBACK
        added = {_BIND: addresses.authority(host, _first_free(host, [port] if port else list(_USUAL_PORTS)))}
        if not ipaddress.ip_address(host).is_unspecified:
            allowed = self.environment.get("HOLDBACK_ALLOWED_HOSTS", "")
            added["HOLDBACK_ALLOWED_HOSTS"] = f"{allowed} {added[_BIND].rpartition(':')[0]}".strip()
        return type(self)(self.environment | added)

    def _host(self) -> str:
        return urlsplit(f"http://{self.bind}").hostname or ""


def _given() -> dict[str, str]:
    return {
        name: value
        for name, value in environment.given().items()
        if (name in VARIABLES.values() or name.startswith("HOLDBACK_")) and name not in (_EMBEDDED, _BIND)
    }


def _first_free(host: str, ports: list[int]) -> int:
    cause = None
    for port in ports:
        try:
            addresses.check_free(host, port)
        except OSError as error:
            cause = os.strerror(error.errno or 0)
        else:
            return port
    raise StackError(
        f"Cannot serve on {addresses.authority(host, ports[0])}: {cause}. Choose another --port."
    )
