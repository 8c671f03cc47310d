from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("projects", "0008_erasure")]

    operations = [
        migrations.AddField(
            model_name="document", name="given", field=models.JSONField(blank=True, null=True)
        ),
    ]
