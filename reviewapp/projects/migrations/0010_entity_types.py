import django.contrib.postgres.fields
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0009_given_mentions"),
    ]

    operations = [
        migrations.AddField(
            model_name="corpusupload",
            name="code_column",
            field=models.CharField(blank=True, db_default="", default="", max_length=200),
        ),
        migrations.AddField(
            model_name="project",
            name="colour",
            field=models.CharField(
                choices=[
                    ("blue", "Blue"),
                    ("orange", "Orange"),
                    ("teal", "Teal"),
                    ("pink", "Pink"),
                    ("purple", "Purple"),
                    ("green", "Green"),
                    ("brown", "Brown"),
                    ("grey", "Grey"),
                ],
                db_default="blue",
                default="blue",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="first_type",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="projects.project",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="language",
            field=models.CharField(db_default="en", default="en", max_length=2),
        ),
        migrations.AddField(
            model_name="project",
            name="shown_columns",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), blank=True, db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="stored_attributes",
            field=models.JSONField(blank=True, db_default=[], default=list),
        ),
        migrations.AddField(
            model_name="project",
            name="stored_cues",
            field=models.JSONField(blank=True, db_default=[], default=list),
        ),
        migrations.AddField(
            model_name="project",
            name="type_name",
            field=models.CharField(
                blank=True, db_default="", default="", max_length=100, verbose_name="name of the type"
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="whole_text",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AlterField(
            model_name="corpus",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="own_corpora",
                related_query_name="corpora",
                to="projects.project",
            ),
        ),
        migrations.AlterField(
            model_name="erasure",
            name="kind",
            field=models.CharField(
                choices=[
                    ("document", "Document"),
                    ("corpus", "Corpus"),
                    ("project", "Project"),
                    ("type", "Type"),
                ],
                max_length=8,
            ),
        ),
    ]
