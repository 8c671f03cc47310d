from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reports", "0002_indexes")]

    operations = [
        migrations.RemoveIndex(model_name="row", name="row_by_profile"),
        migrations.AddIndex(
            model_name="row", index=models.Index(fields=["report", "profile", "id"], name="row_by_profile")
        ),
    ]
