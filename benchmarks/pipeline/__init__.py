"""Starting up and coding."""
