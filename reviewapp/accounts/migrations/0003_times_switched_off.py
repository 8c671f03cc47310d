from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_attempts")]

    operations = [
        migrations.AddField(
            model_name="user", name="times_switched_off", field=models.PositiveIntegerField(default=0)
        ),
    ]
