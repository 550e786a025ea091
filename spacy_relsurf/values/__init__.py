"""Numbers, units and dates: one reader for cells and questions alike."""
