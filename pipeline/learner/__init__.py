"""What training makes: a tagger that finds mentions, and a ranker that orders their menus."""
