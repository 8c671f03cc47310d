"""What a run stores: its work, records, verdicts and model calls. `coding` fills it."""
