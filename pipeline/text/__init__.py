"""Plain text: spans, words, passages, quotes, abbreviations and denial cues."""
