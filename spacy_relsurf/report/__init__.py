"""What a pipeline learned and how it reads questions, as HTML: a whole page, or one question."""
