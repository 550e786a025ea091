"""The HTTP API and the page to ask in. Needs the extra `serve`."""

from ..errors import needs_extra

with needs_extra("serve", "Serving"):
    from .app import create_app

__all__ = ["create_app"]
