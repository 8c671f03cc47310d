import contextlib
import subprocess

import httpx
import pytest

from reviewapp.stack import control, processes
from reviewapp.stack.addresses import free_ports
from reviewapp.stack.processes import Service


@pytest.fixture
def small_disk(idle):
    """The instance's home, which holds its temporary folder too, is a file system of 1 MB."""
    idle.home.path.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", idle.home.path]
    if subprocess.run(mount, capture_output=True, check=False).returncode:
        pytest.skip("needs the right to mount a file system")
    yield idle.home
    subprocess.run(["umount", "--lazy", idle.home.path], check=True)


def test_at_no_bytes_free_the_web_workers_live_and_answer(idle, small_disk):
    (port,) = free_ports(1)
    variables = idle.environment | {
        "DATABASE_URL": "postgresql://127.0.0.1:0/absent",
        "REDIS_URL": "redis://127.0.0.1:0",
        "HOLDBACK_SECRET_KEY": "k" * 50,
        "TMPDIR": str(small_disk.path),
    }
    command = [*idle.program, "serve", "web", "--bind", f"127.0.0.1:{port}"]
    with control.supervised(small_disk):
        control.start(small_disk, Service("web", command, variables))

        def workers():
            return set(idle.leader("web").children())

        def status(path):
            return httpx.get(f"http://127.0.0.1:{port}{path}", trust_env=False, timeout=60).status_code

        control.wait_for(small_disk, ["web"], lambda: "Booting worker" in small_disk.log("web").read_text())
        with contextlib.suppress(OSError):
            (small_disk.path / "filler").write_bytes(bytes(2**20))
        before = workers()
        assert {status("/healthz") for _ in range(20)} == {200}
        assert before <= workers()

        # Nor does a new worker need any room.
        master = idle.leader("web")
        processes.kill(list(workers()))
        assert status("/healthz") == 200
        assert idle.leader("web") == master
