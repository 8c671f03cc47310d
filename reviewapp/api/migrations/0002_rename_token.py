"""`Token` becomes `ApiToken`. Its table stays as it is."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("api", "0001_initial")]

    operations = [
        migrations.AlterModelTable("Token", "api_token"),
        migrations.RenameModel("Token", "ApiToken"),
    ]
