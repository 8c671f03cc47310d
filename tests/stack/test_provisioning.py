import hashlib

import huggingface_hub
import pytest
from rattler import MatchSpec, Version, VersionSpec

from reviewapp.stack import application, default_models, gpu_use, model_server, provisioning
from reviewapp.stack.board import Board
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home
from reviewapp.stack.plan import StackPlan
from reviewapp.stack.processes import Service
from tests.other_servers import LibraryOllama

STARTER, IN_LIBRARY = "smollm2-instruct:135m", "smollm2:135m-instruct-fp16"


@pytest.fixture
def home(tmp_path, settings):
    settings.HOLDBACK_HOME = tmp_path / "home"
    home = Home(settings.HOLDBACK_HOME)
    home.create()
    return home


@pytest.fixture
def server(settings, home):
    server = LibraryOllama()
    server.start()
    settings.OLLAMA_HOST, settings.PULL_STARTERS = server.url, True
    yield server
    server.stop()


@pytest.fixture(autouse=True)
def downloaded(monkeypatch):
    """The files that Hugging Face gave. Its cache is empty."""
    files = []

    def download(repository, name, local_dir):
        files.append(local_dir / name)
        files[-1].write_text(f'{{"name": "{name}"}}')
        return files[-1]

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *_: None)
    return files


@pytest.mark.parametrize("package", model_server.PACKAGES.values())
def test_the_embedded_ollama_is_neither_too_old_nor_past_importing_safetensors(package):
    allowed = VersionSpec(MatchSpec(package).version)
    assert not [version for version in ("0.23.4", "0.34.1", "1.0") if allowed.matches(Version(version))]


def test_a_starter_is_pulled_and_listed_once(server, downloaded):
    server.library = [IN_LIBRARY]
    provisioning.provide([STARTER])
    assert (server.digests, downloaded) == ({STARTER: "pulled"}, [])


def test_a_library_model_that_the_user_has_is_used_and_kept(server):
    server.digests[IN_LIBRARY] = "theirs"
    provisioning.provide([STARTER])
    assert server.digests == {IN_LIBRARY: "theirs", STARTER: "theirs"}


def test_without_the_library_a_starter_is_imported_and_no_copy_is_kept(server, home, downloaded):
    server.version = "0.24.0"
    Board(home).want(Service("ollama", [], {"OLLAMA_MODELS": str(home.path)}))
    (blobs := home.path / "blobs").mkdir()
    upload = hashlib.sha256(b'{"name": "model.safetensors"}').hexdigest()
    for digest in (upload, "another"):
        (blobs / f"sha256-{digest}").touch()
    provisioning.provide([STARTER])
    assert server.digests == {STARTER: "imported"}
    assert [each.exists() for each in downloaded] == [False] * 6
    assert [each.name for each in blobs.iterdir()] == ["sha256-another"]


def test_files_in_the_users_own_cache_are_used_and_kept(server, downloaded, monkeypatch, tmp_path):
    server.version = "0.24.0"
    (cached := tmp_path / "model.safetensors").write_text("theirs")
    monkeypatch.setattr(
        huggingface_hub,
        "try_to_load_from_cache",
        lambda _, name: str(cached) if name == cached.name else None,
    )
    provisioning.provide([STARTER])
    assert (cached.read_text(), len(downloaded)) == ("theirs", 5)


def test_nothing_is_downloaded_for_an_ollama_that_cannot_import_it(server, downloaded):
    with pytest.raises(StackError, match=r"Ollama 0\.40\.0 cannot import .* Could not pull .* no such host"):
        provisioning.provide([STARTER])
    assert downloaded == []


def test_provisioning_and_health_checks_go_past_a_proxy(server, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:0")
    server.version = "0.24.0"
    provisioning.provide([STARTER])
    assert provisioning.missing([STARTER]) == []
    assert application.http_fault(f"{server.url}/api/version") == ""


@pytest.mark.parametrize(
    ("gpu_mib", "on_gpu", "warning"),
    [(16000, 0, "reader runs on the CPU"), (16000, 60, "Only 60% of reader"), (16000, 100, ""), (0, 0, "")],
)
def test_a_model_on_the_cpu_is_reported_where_a_gpu_was_expected(
    server, monkeypatch, gpu_mib, on_gpu, warning
):
    monkeypatch.setattr(default_models, "gpu_memory_mib", lambda: gpu_mib)
    server.on_gpu = on_gpu
    found = gpu_use.warnings(StackPlan({"HOLDBACK_EMBEDDED": "ollama"}), load="reader")
    assert [warning in each for each in found] == [True] * bool(warning)
