"""Projects, their members, and the corpora that they work on."""
