import django.db.models.deletion
from django.db import migrations, models

# Only the activity log still knows the numbers of what has been deleted.
NUMBERS_FROM_LOG = """
    INSERT INTO projects_lastnumber (project_id, kind, number)
    SELECT project_id, started[1], max(started[2]::int)
    FROM projects_event,
        regexp_match(action, '^started (?:consistency )?(run|audit|experiment) ([0-9]+)') started
    WHERE started IS NOT NULL
    GROUP BY project_id, started[1]
"""


class Migration(migrations.Migration):
    dependencies = [("projects", "0006_tallies")]

    operations = [
        migrations.CreateModel(
            name="LastNumber",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                ("number", models.PositiveIntegerField(default=0)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="projects.project",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("project", "kind"), name="one_last_number_a_kind")
                ]
            },
        ),
        migrations.RunSQL(NUMBERS_FROM_LOG, migrations.RunSQL.noop),
    ]
