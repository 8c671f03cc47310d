from django.db import migrations

# Release 0.1.0 had no voter and no judge but the language model.
SIGN = """
    UPDATE runs_verdict SET content = content || '{"by": "model"}' WHERE layer = 'judgement';
    UPDATE runs_verdict SET content = jsonb_set(content, '{votes}', (
        SELECT jsonb_agg(vote || '{"by": "model"}' ORDER BY position)
        FROM jsonb_array_elements(content -> 'votes') WITH ORDINALITY AS votes (vote, position)
    )) WHERE layer = 'voting' AND content -> 'votes' <> '[]'
"""


class Migration(migrations.Migration):
    dependencies = [("runs", "0009_taking_over")]

    operations = [migrations.RunSQL(SIGN, migrations.RunSQL.noop)]
