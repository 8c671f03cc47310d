"""`Event` has gone to `accounts`. Its table stays as it is."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("operations", "0001_initial"), ("accounts", "0004_event")]

    operations = [migrations.SeparateDatabaseAndState(state_operations=[migrations.DeleteModel("Event")])]
