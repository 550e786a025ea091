"""`python -m spacy_relsurf` is `relsurf`."""

from .cli import main

if __name__ == "__main__":
    main()
