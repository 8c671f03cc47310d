"""docker-compose.yml, without a Docker engine: the file is valid, and its commands work on real services."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path

import psycopg
import pytest
from celery import Celery

from reviewapp.stack import broker, control, model_server, processes, programs
from reviewapp.stack.addresses import free_ports
from reviewapp.stack.home import Home
from reviewapp.stack.processes import Service
from tests.instance import JUDGE, Instance
from tests.isolation import CHECKOUT
from tests.stack.probes import is_signed_in, sign_in

SECRETS = {"HOLDBACK_SECRET_KEY": "k" * 50, "POSTGRES_PASSWORD": "p" * 20, "REDIS_PASSWORD": "r" * 20}


def config(variables):
    prefix = programs.install(Home.locate(), "compose", ["docker-compose"], instead="PATH").parent
    program = next(path for path in prefix.rglob("docker-compose") if path.is_file())
    command = [program, "--env-file", os.devnull, "--profile", "gpu", "config", "--format", "json"]
    return subprocess.run(command, cwd=CHECKOUT, env=variables, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def services():
    result = config(SECRETS | {"HOLDBACK_READER_MODEL": "", "HOLDBACK_JUDGE_MODEL": JUDGE})
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.replace("$$", "$"))["services"]


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(secret):
    result = config({name: value for name, value in SECRETS.items() if name != secret})
    assert result.returncode != 0
    assert secret in result.stderr


def test_only_the_pages_are_published_and_only_on_loopback(services):
    published = [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", [])]
    assert published == [("web", "127.0.0.1")]


def test_postgres_logs_no_statement_and_no_detail_of_an_error(services):
    assert {"log_min_error_statement=panic", "log_error_verbosity=terse"} <= set(
        services["postgres"]["command"]
    )


@pytest.fixture
def deployment(services, stores, monkeypatch):
    """An instance that is never brought up, with the file's variables pointed at services on this machine."""
    with contextlib.closing(Instance()) as instance:
        with psycopg.connect(stores["DATABASE_URL"], autocommit=True) as connection:
            connection.execute("CREATE DATABASE composed")
        web, encoder, ollama = free_ports(3)
        instance.ports = {"8000": web, "8001": encoder}
        instance.environment |= {name: value or "" for name, value in services["web"]["environment"].items()}
        instance.environment |= {
            "DATABASE_URL": stores["DATABASE_URL"].replace("/holdback?", "/composed?"),
            "REDIS_URL": stores["REDIS_URL"].removesuffix("/0") + "/1",
            "OLLAMA_HOST": f"127.0.0.1:{ollama}",
            "ENCODER_URL": f"http://127.0.0.1:{encoder}",
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "DJANGO_SETTINGS_MODULE": "reviewapp.settings",
        }
        for name in ("OLLAMA_MODELS", "OLLAMA_NOPRUNE"):
            monkeypatch.setenv(name, instance.environment[name])
        # A supervisor in another home stands in for the engine.
        instance.engine = Home(instance.scratch / "engine")
        with control.supervised(instance.engine):
            model_server.start(instance.engine, f"http://127.0.0.1:{ollama}")
            yield instance


def test_the_files_commands_pass_its_health_checks_on_external_services(services, deployment):
    def local(words):
        for port, free in deployment.ports.items():
            words = [word.replace("0.0.0.0", "127.0.0.1").replace(f":{port}", f":{free}") for word in words]
        return words

    def healthy(name):
        kind, *words = local(services[name]["healthcheck"]["test"])
        command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
        # Docker hands its proxy to every container. Nothing can listen on port 0.
        variables = deployment.environment | {"http_proxy": "http://127.0.0.1:0", "no_proxy": ""}
        return subprocess.run(command, env=variables, capture_output=True).returncode == 0

    greeting = deployment.holdback(*services["setup"]["command"][1:]).stdout
    deployment.read_greeting(f"  Address  http://127.0.0.1:{deployment.ports['8000']}\n{greeting}")
    assert deployment.holdback(*services["models"]["command"][1:]).stdout == f"Ready: {JUDGE}\n"

    lasting = [name for name, each in services.items() if "build" in each and name not in ("setup", "models")]
    for name in lasting:
        command = local(services[name]["command"])
        control.start(deployment.engine, Service(name, command, deployment.environment, stop_seconds=1))
    workers = sum(name.startswith("worker-") for name in lasting)
    # Listening costs little, while each of the file's checks starts Python.
    with Celery(broker=deployment.environment["REDIS_URL"], set_as_current=False, fixups=[]) as celery:
        assert processes.wait_until(lambda: len(celery.control.ping(timeout=1)) == workers, seconds=120)
    for name in (name for name in lasting if name != "beat"):
        assert processes.wait_until(lambda name=name: healthy(name), seconds=120), name
    assert "exited" not in deployment.engine.log("supervisor").read_text()
    assert is_signed_in(sign_in(deployment.url, deployment.username, deployment.password), deployment.url)


def test_the_files_redis_command_requires_its_password(services, tmp_path):
    home, (port,) = Home(tmp_path), free_ports(1)
    binaries = programs.install(home, "redis", broker.PACKAGES, instead="REDIS_URL")
    *shell, script = services["redis"]["command"]
    on_loopback = script.replace("redis-server -", f"redis-server - --bind 127.0.0.1 --port {port}")
    variables = services["redis"]["environment"] | {"PATH": f"{binaries}{os.pathsep}{os.defpath}"}
    with control.supervised(home):
        control.start(home, Service("redis", [*shell, on_loopback], variables))
        address = f"redis://:{SECRETS['REDIS_PASSWORD']}@127.0.0.1:{port}"
        control.wait_for(home, ["redis"], lambda: not broker.fault(address))
        assert "auth" in broker.fault(f"redis://127.0.0.1:{port}").lower()
