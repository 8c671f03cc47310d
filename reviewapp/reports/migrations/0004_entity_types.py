import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0010_entity_types"),
        ("reports", "0003_rows_in_order"),
    ]

    operations = [
        migrations.AddField(
            model_name="gatecheck",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="projects.project",
            ),
        ),
        migrations.AlterField(
            model_name="gatecheck",
            name="corpus",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="projects.corpus"
            ),
        ),
        migrations.AddConstraint(
            model_name="gatecheck",
            constraint=models.UniqueConstraint(fields=("project", "corpus"), name="one_gatecheck_a_corpus"),
        ),
        migrations.RunSQL(
            "UPDATE reports_gatecheck SET project_id = corpus.project_id FROM projects_corpus corpus"
            " WHERE corpus.id = corpus_id; SET CONSTRAINTS ALL IMMEDIATE",
            migrations.RunSQL.noop,
        ),
        migrations.AlterField(
            model_name="gatecheck",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="projects.project",
            ),
        ),
    ]
