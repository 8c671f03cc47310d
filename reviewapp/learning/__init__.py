"""What later runs learn from decisions."""
