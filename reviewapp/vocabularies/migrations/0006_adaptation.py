import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("vocabularies", "0005_problems_file"),
    ]

    operations = [
        migrations.AddField(
            model_name="vocabulary", name="adapts", field=models.BooleanField(db_default=False, default=False)
        ),
        migrations.AddField(
            model_name="vocabularyupload",
            name="adapts",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="vectorset",
            name="weights",
            field=models.CharField(blank=True, db_default="", default="", max_length=200),
        ),
        migrations.AddField(
            model_name="vectorset",
            name="weights_digest",
            field=models.CharField(blank=True, db_default="", default="", max_length=64),
        ),
        migrations.RemoveConstraint(model_name="vectorset", name="one_set_an_encoder"),
        migrations.AddConstraint(
            model_name="vectorset",
            constraint=models.UniqueConstraint(
                fields=("vocabulary", "encoder", "weights_digest"), name="one_set_an_encoder"
            ),
        ),
        migrations.CreateModel(
            name="Adaptation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=8,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("lease", models.UUIDField(blank=True, null=True)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("progress", models.BigIntegerField(default=0)),
                ("total", models.BigIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                ("trial", models.JSONField(blank=True, null=True)),
                (
                    "stock",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="adaptation",
                        to="vocabularies.vectorset",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(
                        condition=models.Q(("state__in", ["queued", "running"])),
                        fields=["due_at"],
                        name="adaptation_due",
                    )
                ],
            },
        ),
    ]
