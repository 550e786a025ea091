"""Keeping an endpoint's credentials out of a pipeline's config, which is saved and packaged."""

import logging
from itertools import product
from typing import Any

from spacy.language import Language

from ..query.credentials import ENDPOINT, without_secrets

logger = logging.getLogger(__name__)


class _CleanConfigs(dict):
    """Components' configs, cleaned as they are read, which `nlp.config` does each time.

    A factory can't do that itself: spaCy records the configs only after it has returned.
    """

    nlp: Language
    urls: list[str]

    def __getitem__(self, name: str) -> Any:
        config = super().__getitem__(name)
        if config.get("factory") == "relsurf_answer" and isinstance(config.get("endpoint"), str):
            config["endpoint"] = without_secrets(config["endpoint"])
        # The address, or just its password, may have come from a variable.
        sections = (self.nlp._config.get(name, {}) for name in ("paths", "vars", "variables"))
        for section, url in product(sections, self.urls):
            for key, value in section.items():
                if isinstance(value, str) and value in url and value not in without_secrets(url):
                    section[key] = without_secrets(url) if value == url else None
        return config


def hide_credentials(nlp: Language, url: str) -> None:
    """The component goes on using them, but the config doesn't get them."""
    if without_secrets(url) == url:
        return
    logger.warning(
        "The credentials in the endpoint's URL are not saved with the pipeline. Once it is saved, "
        "give them in %s_USER and %s_PASSWORD, %s_TOKEN or %s_PARAMETERS.",
        *[ENDPOINT] * 4,
    )
    configs = _CleanConfigs(nlp._pipe_configs)
    configs.nlp, configs.urls = nlp, [url, *getattr(nlp._pipe_configs, "urls", ())]
    nlp._pipe_configs = configs
