"""The HTTP API and the page to ask in. Needs the extra `serve`."""

from .app import create_app

__all__ = ["create_app"]
