from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0007_tallies")]

    operations = [
        migrations.AddIndex(
            model_name="record",
            index=models.Index(
                fields=["run", "trust", "id"],
                condition=models.Q(standing="open", conditions__contains=["everything"]),
                name="record_unread_by_trust",
            ),
        ),
    ]
