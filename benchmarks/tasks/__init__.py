"""Users' own kinds of task: several entity types, attributes, and whole texts."""
