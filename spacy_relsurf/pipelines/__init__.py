"""Opening, replacing and running whole pipelines."""
