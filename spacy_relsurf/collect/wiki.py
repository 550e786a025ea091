"""Gathering text about a graph's entities, and pairs of them, from a MediaWiki site."""

import html
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np
from tqdm import tqdm

from ..graph.model import Graph
from ..lang.normalize import without_bracket
from ..query.credentials import Service
from .client import Client, ServerBusyError

Row = dict[str, str]  # text, the url that it came from, and perhaps a title

_EXTRACTS_PER_REQUEST = 20  # the most that TextExtracts gives
_HITS_PER_PAIR = 10
_LONGEST_NAME = 140  # two of them fit in a search
# Errors that pass: lag, rate limits, maintenance, a busy search or database, and full worker pools.
_TEMPORARY = re.compile(
    r"maxlag|ratelimited|readonly|.*(too-busy|backend)-error|pool-?(queuefull|timeout|counter.*)"
    r"|internal_api_error_.*(DB|Timeout).*"
)
_NOT_IN_TITLES = re.compile(r"[#<>\[\]|{}\x00-\x1f]")


@dataclass(frozen=True)
class Wiki:
    client: Client
    service: Service

    def title_of(self, link: str) -> str | None:
        """The title of the page that a link leads to, if it is on this wiki."""
        parts = urlsplit(link)
        is_here = parts.hostname == urlsplit(self.service.shown).hostname and "/wiki/" in parts.path
        return unquote(parts.path.partition("/wiki/")[2]).replace("_", " ") if is_here else None

    def leads(self, graph: Graph, titles: Mapping[str, str], limit: int | None) -> Iterator[Row]:
        """The opening of each subject's page, which `titles` gives by id, or else its name."""
        subjects, counts = np.unique(graph.triples[:, 0], return_counts=True)
        nodes = subjects[np.argsort(-counts, kind="stable")].tolist()
        wanted = [(node, titles.get(graph.ids[node]) or _bare(graph, node)) for node in nodes]
        wanted = [(node, title) for node, title in wanted if _is_usable(title)][:limit]
        starts = np.searchsorted(graph.triples[:, 0], np.arange(len(graph) + 1))
        for start in tqdm(range(0, len(wanted), _EXTRACTS_PER_REQUEST), "pages", disable=None):
            batch = wanted[start : start + _EXTRACTS_PER_REQUEST]
            pages = self._pages([title for _, title in batch])
            for node, title in batch:
                text = pages.get(title, {}).get("extract", "")
                objects = graph.triples[starts[node] : starts[node + 1], 2].tolist()
                # A page found by name alone may be about a namesake.
                is_ours = graph.ids[node] in titles or any(
                    _mentions(text, _bare(graph, other)) for other in objects
                )
                if text and is_ours:
                    yield {
                        "title": graph.names[node],
                        "text": text,
                        "url": self._link(pages[title]),
                    }

    def _pages(self, titles: Sequence[str]) -> dict[str, dict[str, Any]]:
        """The page that each title leads to, unless it lists namesakes or is about more."""
        fields = {
            "prop": "extracts|pageprops",
            "ppprop": "disambiguation",
            "exintro": "1",
            "explaintext": "1",
            "exlimit": "max",
            "redirects": "1",
            "titles": "|".join(dict.fromkeys(titles)),
        }
        pages: dict[str, dict[str, Any]] = {}
        moves: dict[str, str] = {}
        position: dict[str, str] | None = {}
        while position is not None:
            reply = self._query(fields | position)
            found = reply.get("query", {})
            for move in (m for kind in ("normalized", "redirects") for m in found.get(kind, ())):
                # The opening of a page is not about the subject of one of its sections.
                moves[move["from"]] = "" if move.get("tofragment") else move["to"]
            for page in found.get("pages", ()):
                pages.setdefault(page["title"], {}).update(page)
            position = reply.get("continue") if reply.get("continue") != position else None
        reached = {title: pages.get(_destination(title, moves), {}) for title in titles}
        return {title: page for title, page in reached.items() if "pageprops" not in page}

    def pair_snippets(self, graph: Graph, per_relation: int) -> Iterator[Row]:
        """Search results that hold both names of a fact, for a sample of each relation's facts."""
        random = np.random.default_rng(0)
        pairs: dict[tuple[str, str], None] = {}
        for relation in range(len(graph.schema.relations)):
            facts = random.permutation(np.flatnonzero(graph.triples[:, 1] == relation))
            for subject, _, target in graph.triples[facts[:per_relation]].tolist():
                pairs[_bare(graph, subject), _bare(graph, target)] = None
        for pair in tqdm([p for p in pairs if all(map(_is_usable, p))], "pairs", disable=None):
            # Inside quotes, only these characters mean anything to the search engine.
            phrases = (re.sub(r'["\\*?~“”]', " ", name) for name in pair)
            fields = {
                "list": "search",
                "srsearch": " ".join(f'"{phrase}"' for phrase in phrases),
                "srwhat": "text",
                "srprop": "snippet",
                "srlimit": str(_HITS_PER_PAIR),
            }
            for hit in self._query(fields).get("query", {}).get("search", ()):
                text = html.unescape(re.sub(r"<[^>]*>", "", hit.get("snippet", "")))
                if all(_mentions(text, name) for name in pair):
                    yield {"text": text, "url": self._link(hit)}

    def _query(self, fields: dict[str, str]) -> dict[str, Any]:
        common = {"action": "query", "format": "json", "formatversion": "2", "maxlag": "5"}
        return self.client.fetch(
            "GET", self.service, common | fields, "application/json", _read_reply
        )

    def _link(self, page: dict[str, Any]) -> str:
        parts = urlsplit(self.service.shown)
        path = parts.path.replace("api.php", "index.php")
        return f"{parts.scheme}://{parts.netloc}{path}?curid={page['pageid']}"


def _read_reply(body: bytes) -> dict[str, Any]:
    """MediaWiki reports errors in the body of a reply whose status is 200."""
    reply = dict(json.loads(body))
    if error := reply.get("error"):
        if _TEMPORARY.fullmatch(error["code"]):
            raise ServerBusyError(error["code"])
        raise ValueError(f"{error['code']}, {error.get('info', '')}")
    if re.search(r"Unrecognized value.*extracts", json.dumps(reply.get("warnings"))):
        raise ValueError("the wiki lacks the TextExtracts extension, so it needs --pages 0")
    return reply


def _destination(title: str, moves: Mapping[str, str]) -> str:
    """A redirect may lead to another, or round in a circle."""
    for _ in moves:
        title = moves.get(title, title)
    return title


def _bare(graph: Graph, node: int) -> str:
    return without_bracket(graph.names[node])


def _is_usable(name: str) -> bool:
    return 0 < len(name) <= _LONGEST_NAME and not _NOT_IN_TITLES.search(name)


def _mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE))
