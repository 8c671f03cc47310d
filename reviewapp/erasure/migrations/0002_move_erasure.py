"""`Erasure` has gone to `projects`. Its table stays as it is."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("erasure", "0001_initial"), ("projects", "0008_erasure")]

    operations = [migrations.SeparateDatabaseAndState(state_operations=[migrations.DeleteModel("Erasure")])]
