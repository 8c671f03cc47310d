from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("learning", "0002_erasure"),
    ]

    operations = [
        migrations.AddField(
            model_name="version", name="adapted", field=models.BooleanField(db_default=False, default=False)
        ),
        migrations.AddField(
            model_name="calibration",
            name="adapted",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
