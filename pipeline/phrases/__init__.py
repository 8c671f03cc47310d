"""Which matches with a name, exact or loose, are likely to be mentions. It needs no labels."""
