import subprocess

import pytest
from celery import Celery
from kombu.exceptions import OperationalError

from reviewapp.stack import addresses, broker, control, programs
from reviewapp.stack.home import Home
from reviewapp.stack.processes import Service


@pytest.fixture(scope="module")
def secure_redis(tmp_path_factory):
    """The port of a Redis with TLS, and its self-signed certificate, which is for 127.0.0.1."""
    folder = tmp_path_factory.mktemp("redis")
    home, (port,) = Home(folder), addresses.free_ports(1)
    binaries = programs.install(home, "redis", broker.PACKAGES, instead="REDIS_URL")
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=redis",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run([binaries / "openssl", *request, "-keyout", key, "-out", certificate], check=True)
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no --dir {folder}".split()
    files = ["--tls-cert-file", str(certificate), "--tls-key-file", str(key)]
    with control.supervised(home):
        control.start(home, Service("redis", [str(binaries / "redis-server"), *options, *files]))
        trusted = f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={certificate}"
        control.wait_for(home, ["redis"], lambda: not broker.fault(trusted))
        yield port, certificate


def connect(url):
    address = addresses.broker(url, Home.locate())
    with (
        Celery(set_as_current=False, fixups=[]) as celery,
        celery.connection_for_write(address) as connection,
    ):
        connection.ensure_connection(max_retries=0)
    return broker.fault(address)


def test_celery_takes_a_certificate_that_it_is_told_to_trust(secure_redis):
    port, certificate = secure_redis
    assert connect(f"rediss://127.0.0.1:{port}/0?ssl_ca_certs={certificate}") == ""


def test_celery_refuses_a_certificate_of_unknown_origin(secure_redis):
    with pytest.raises(OperationalError, match="certificate verify failed"):
        connect(f"rediss://127.0.0.1:{secure_redis[0]}/0")


def test_celery_refuses_a_certificate_for_another_host(secure_redis):
    port, certificate = secure_redis
    with pytest.raises(OperationalError, match="Hostname mismatch"):
        connect(f"rediss://localhost:{port}/0?ssl_ca_certs={certificate}")
