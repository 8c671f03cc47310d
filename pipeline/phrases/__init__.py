"""Finding mentions with no labels: candidate phrases, their features, and the chance that each is right."""
