from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("review", "0002_indexes"),
    ]

    operations = [
        migrations.AddField(
            model_name="decidedmention",
            name="attributes",
            field=models.JSONField(db_default={}, default=dict),
        ),
    ]
