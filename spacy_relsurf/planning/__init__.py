"""From a reading of a question to a plan, or to the reason why there is none."""
