import tarfile
from contextlib import closing

import pytest

from reviewapp.stack import backups
from reviewapp.stack.errors import StackError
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


def test_a_restored_instance_has_every_row_index_trigger_and_weight(tmp_path):
    backup = tmp_path / "holdback.tar"
    with closing(Instance(PYTHONPATH=str(CHECKOUT))) as old, closing(Instance()) as new:
        before = inside(old, FILL + DESCRIBE)
        assert "1 file to" in old.holdback("backup", backup).stdout
        new.holdback("restore", backup)

        assert "woozy" in before
        assert "review_decision [(" in before
        assert inside(new, DESCRIBE) == before
        assert backup.stat().st_mode & 0o077 == 0
        assert "overwrites nothing" in new.holdback("restore", backup, check=False).stderr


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
