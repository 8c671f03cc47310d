import os
import signal
import tarfile
from contextlib import closing, contextmanager

import psycopg
import pytest

from reviewapp.stack import backups, control, postgres, programs
from reviewapp.stack.addresses import free_ports
from reviewapp.stack.errors import StackError
from reviewapp.stack.home import Home
from reviewapp.stack.new_files import new_private_file
from tests.instance import Instance
from tests.isolation import CHECKOUT

FILL = """
    from django.core.files.base import ContentFile
    from reviewapp.accounts.models import User
    from reviewapp.projects.services import create_project
    from reviewapp.stack.database import migrate
    from reviewapp.vocabularies import loading
    from tests import builders
    from tests.fakes import LetterEncoder
    from tests.review import scene
    from django.conf import settings
    migrate()
    settings.DEFAULT_ENCODER, loading.encoder = LetterEncoder.name, lambda name: LetterEncoder()
    lead = User.objects.create_user("lead", password="a long enough phrase")
    project = create_project(user=lead, name="Réactions", entity="symptoms")
    builders.vocabulary(project)
    scene.run(project.corpora.create(name="Posts"), lead, "I felt [woozy].")
    scene.decide(lead, project.runs.get().records.get(), "S:2")
    learner = project.learners.create(number=1, requested_by=lead, state="done", in_use=True)
    learner.weights.save("learners/1/1", ContentFile(bytes(range(256))))
"""
DESCRIBE = """
    from django.db import connection
    from reviewapp.learning.models import Version
    print(Version.objects.get().weights.read())
    with connection.cursor() as cursor:
        for table in sorted(connection.introspection.table_names()):
            cursor.execute(f'SELECT t::text FROM "{table}" t ORDER BY 1')
            print(table, cursor.fetchall())
        for listing in (
            "indexname FROM pg_indexes WHERE schemaname = 'public'",
            "tgname FROM pg_trigger WHERE NOT tgisinternal",
            "sequencename, last_value FROM pg_sequences",
        ):
            cursor.execute(f"SELECT {listing} ORDER BY 1")
            print(cursor.fetchall())
"""


def inside(instance, code):
    return instance.python(
        f"from reviewapp.stack.session import running_database\nwith running_database():{code}"
    )


@contextmanager
def kept_up(**variables):
    """An instance whose database is not stopped between commands, which saves time."""
    with closing(Instance(**variables)) as instance, control.supervised(instance.home):
        yield instance


def killed_inside(instance, function, code):
    """Runs the code, which gets kill -9 at the end of its first call of the function."""
    script = f"""
from pathlib import Path
import os, signal
from reviewapp.stack import backups, session
def dying(*arguments, original={function}):
    original(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)
{function} = dying
with session.running_database() as home:
    {code}
"""
    assert instance.holdback("shell", "--command", script, check=False).returncode == -signal.SIGKILL


def test_a_restored_instance_has_every_row_index_trigger_and_weight_even_after_kills(tmp_path):
    backup = tmp_path / "holdback.tar"
    with kept_up(PYTHONPATH=str(CHECKOUT)) as old, kept_up() as new:
        before = inside(old, FILL + DESCRIBE)
        killed_inside(old, "backups._add", f"backups.write(home, Path({str(backup)!r}))")
        assert list(tmp_path.iterdir()) == []
        assert "1 file to" in old.holdback("backup", backup).stdout

        killed_inside(new, "backups.shutil.copyfileobj", f"backups.restore(home, Path({str(backup)!r}))")
        assert not [each for each in new.home.path.iterdir() if "tmp" in each.name]
        weights = new.home.files / "learners" / "1" / "1"
        weights.write_bytes(b"not from the backup")
        assert "overwrites nothing" in new.holdback("restore", backup, check=False).stderr
        weights.write_bytes(bytes(range(100)))
        new.holdback("restore", backup)

        assert "woozy" in before
        assert "review_decision [(" in before
        assert inside(new, DESCRIBE) == before
        assert backup.stat().st_mode & 0o077 == 0
        assert "overwrites nothing" in new.holdback("restore", backup, check=False).stderr


def test_a_restore_into_an_empty_database_refuses_the_home_of_the_instance_that_was_backed_up(
    tmp_path, settings, monkeypatch
):
    """Each database would take the other's newer exports and learners for leftovers, and delete them."""
    home, backup = Home(tmp_path), tmp_path / "holdback.tar"
    settings.MEDIA_ROOT = home.files
    (home.files / "learners").mkdir(parents=True)
    (home.files / "learners" / "1").write_bytes(b"weights")
    monkeypatch.setattr(backups.dumping, "dump", lambda home, file: None)
    monkeypatch.setattr(backups.dumping, "load", lambda home, file: None)
    monkeypatch.setattr(backups.connection.introspection, "table_names", list)
    backups.write(home, backup)
    with pytest.raises(StackError, match="overwrites nothing"):
        backups.restore(home, backup)
    assert (home.files / "learners" / "1").read_bytes() == b"weights"


@pytest.fixture
def oldest_postgres(idle, monkeypatch):
    """The URLs of two empty databases on PostgreSQL 16."""
    binaries = programs.install(Home.locate(), "postgres-16", ["postgresql 16.*", "pgvector"], instead="PATH")
    monkeypatch.setattr(postgres, "installed", lambda home: binaries)
    with control.supervised(idle.home):
        url = postgres.url(idle.home, *free_ports(1))
        postgres.start(idle.home, url, durable=False)
        with psycopg.connect(url, autocommit=True) as connection:
            assert connection.info.server_version // 10_000 == 16
            connection.execute("CREATE DATABASE restored")
        yield url, url.replace("/holdback?", "/restored?")


def test_a_backup_of_the_oldest_supported_postgres_restores_into_it(oldest_postgres, tmp_path):
    source, target = oldest_postgres
    with (
        closing(Instance(DATABASE_URL=source, PYTHONPATH=str(CHECKOUT))) as old,
        closing(Instance(DATABASE_URL=target)) as new,
    ):
        before = inside(old, FILL + DESCRIBE)
        old.holdback("backup", tmp_path / "holdback.tar")
        new.holdback("restore", tmp_path / "holdback.tar")
        assert inside(new, DESCRIBE) == before


def test_where_no_file_can_be_nameless_one_that_fails_is_removed(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    with new_private_file(tmp_path / "whole") as file:
        file.write(b"text")
    with pytest.raises(KeyboardInterrupt), new_private_file(tmp_path / "cut"):
        raise KeyboardInterrupt
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("whole", b"text")]


def test_a_backup_that_was_cut_between_two_files_is_refused(tmp_path):
    with tarfile.open(cut := tmp_path / "cut.tar", "w") as archive:
        archive.addfile(tarfile.TarInfo("database.dump"))
    with pytest.raises(StackError, match="not a whole file"):
        backups.check(cut)


def test_a_restore_that_fails_leaves_no_file_in_the_way_of_the_next(tmp_path):
    with tarfile.open(broken := tmp_path / "broken.tar", "w") as archive:
        for name in ("database.dump", "files/learners/1/1", backups._END):
            archive.addfile(tarfile.TarInfo(name))
    with closing(Instance()) as new:
        assert "pg_restore" in new.holdback("restore", broken, check=False).stderr
        assert (new.home.files / "learners" / "1").is_dir()
        assert not (new.home.files / "learners" / "1" / "1").exists()
