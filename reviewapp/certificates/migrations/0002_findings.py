from django.db import migrations, models

# Draws that went with a deleted document cannot be recovered, and are counted as unknown.
KEEP_FINDINGS = """
    UPDATE certificates_audit audit SET found = (
        SELECT jsonb_build_object(
            'right', count(*) FILTER (WHERE draw."right"),
            'wrong', count(*) FILTER (WHERE NOT draw."right"),
            'unanswered', count(*) FILTER (WHERE draw."right" IS NULL),
            'unknown', (audit.planned ->> 'audits')::int - count(*)
        )
        FROM certificates_draw draw WHERE draw.audit_id = audit.id
    )
    WHERE state <> 'open'
"""


class Migration(migrations.Migration):
    dependencies = [("certificates", "0001_initial")]

    operations = [
        migrations.AddField(model_name="audit", name="found", field=models.JSONField(blank=True, null=True)),
        migrations.RunSQL(KEEP_FINDINGS, migrations.RunSQL.noop),
    ]
