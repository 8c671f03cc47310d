from django.db import migrations, models

import reviewapp.tallies

MARK_READ_DOCUMENTS = """
    UPDATE runs_work work SET has_records = EXISTS (
        SELECT FROM runs_record WHERE run_id = work.run_id AND document_id = work.document_id
    )
    WHERE stored AND unread = '[]'
"""


class Migration(migrations.Migration):
    dependencies = [("runs", "0008_unread_by_trust")]

    operations = [
        migrations.RemoveConstraint(model_name="work", name="runs_worktally"),
        migrations.AddField(
            model_name="run",
            name="rule_notice",
            field=models.TextField(blank=True, db_default="", default=""),
        ),
        migrations.AddField(
            model_name="run", name="takes_over", field=models.BooleanField(db_default=False, default=False)
        ),
        migrations.AddField(
            model_name="work", name="has_records", field=models.BooleanField(blank=True, null=True)
        ),
        migrations.AddField(model_name="worktally", name="has_records", field=models.BooleanField(null=True)),
        migrations.RunSQL(MARK_READ_DOCUMENTS, migrations.RunSQL.noop),
        migrations.AddConstraint(
            model_name="work",
            constraint=reviewapp.tallies.Tallied(
                by={"run_id": "run_id", "state": "state", "has_records": "has_records"}, name="runs_worktally"
            ),
        ),
    ]
