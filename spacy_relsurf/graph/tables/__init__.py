"""From sheets of text to typed, linked records."""
