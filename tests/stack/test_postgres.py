import pytest
from django.db import connection


@pytest.mark.django_db
def test_the_database_has_vectors_and_trigrams_of_any_script():
    with connection.cursor() as cursor:
        cursor.execute("CREATE EXTENSION IF NOT EXISTS vector; CREATE EXTENSION IF NOT EXISTS pg_trgm")
        cursor.execute("SELECT '[0,3]'::halfvec <-> '[4,0]', similarity('Головная', 'головная')")
        assert cursor.fetchone() == (5, 1)
