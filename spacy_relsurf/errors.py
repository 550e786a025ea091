"""The errors that users can act on. The CLI prints them without a traceback."""


class RelsurfError(ValueError):
    """Bad input or state. The message names the cause, the place and the remedy."""
