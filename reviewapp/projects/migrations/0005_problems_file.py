from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0004_headerless_tables"),
    ]

    operations = [
        migrations.AddField(
            model_name="corpusupload",
            name="problems_file",
            field=models.FileField(blank=True, upload_to="imports"),
        ),
    ]
