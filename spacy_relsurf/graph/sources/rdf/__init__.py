"""RDF files. `reader` is the way in."""
