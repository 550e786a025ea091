"""Registers the components, sources and strategies with spaCy.

Every `Language` loads this module through the entry points, so each function imports what it needs.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.util import registry

from ..errors import RelsurfError
from .outputs import DEFAULT_KEY

if TYPE_CHECKING:
    from .base import Component

# The plain strings that a config may use in place of a registered function.
SOURCES = {
    "gazetteer": "relsurf.Gazetteer.v1",
    "surface": "relsurf.SurfaceForms.v1",
    "context": "relsurf.ContextCues.v1",
}
PAPER_STRATEGIES = ("unweighted", "weighted", "highest")
DEFAULT_THRESHOLD = 0.5


@registry.misc(SOURCES["gazetteer"])
def make_gazetteer_source() -> Any:
    from ..detect.gazetteer import Gazetteer

    return Gazetteer()


@registry.misc(SOURCES["surface"])
def make_surface_source() -> Any:
    from ..detect.sources import SurfaceForms

    return SurfaceForms()


@registry.misc(SOURCES["context"])
def make_context_source() -> Any:
    from ..detect.sources import ContextCues

    return ContextCues()


@registry.misc("relsurf.JointStrategy.v1")
def make_joint_strategy() -> Any:
    from ..detect.joint import JointStrategy

    return JointStrategy()


@registry.misc("relsurf.PaperStrategy.v1")
def make_paper_strategy(method: Any) -> Any:
    from ..detect.paper.enrichment import PaperStrategy

    return PaperStrategy(method)


@registry.scorers("relsurf.Scorer.v1")
def make_scorer() -> Callable:
    from .scorer import score_relations

    return score_relations


def _source_factory(source: str) -> Callable:
    config = {"source": {"@misc": SOURCES[source]}, "spans_key": None}
    return Language.factory(f"relsurf_{source}", default_config=config, assigns=["doc.spans"])


@_source_factory("gazetteer")
@_source_factory("surface")
@_source_factory("context")
def make_source(nlp: Language, name: str, source: Any, spans_key: str | None) -> Callable:
    from ..lang.tokenizing import guarded
    from .source import SourceComponent

    guarded(nlp)
    return SourceComponent(name, nlp.vocab.lang, source=source, spans_key=spans_key or name)


@Language.factory(
    "relsurf_enrich",
    default_config={
        "strategy": "joint",
        "sources": None,
        "threshold": None,
        "key": DEFAULT_KEY,
        "scorer": {"@scorers": "relsurf.Scorer.v1"},
    },
    assigns=[
        "doc._.relsurf_weights",
        "doc._.relsurf_relations",
        "doc._.relsurf_evidence",
        "token._.relsurf_weights",
        "doc.spans",
    ],
    default_score_weights={
        "relsurf_micro_f": 1.0,
        "relsurf_precision": 0.0,
        "relsurf_recall": 0.0,
        "relsurf_per_type": None,
    },
)
def make_enricher(
    nlp: Language,
    name: str,
    strategy: Any,
    sources: list[str] | dict[str, Any] | None,
    threshold: float | None,
    key: str,
    scorer: Callable | None,
) -> Callable:
    from ..detect.paper.enrichment import DELTA, PaperStrategy
    from ..lang.tokenizing import guarded
    from .enrich import Enricher

    guarded(nlp)
    strategy = _strategy(strategy)
    is_paper = isinstance(strategy, PaperStrategy)
    if sources is None:
        # The paper's words cost a parser and minutes of training. `joint` mines its own.
        sources = list(SOURCES) if is_paper else ["gazetteer"]
    if not isinstance(sources, dict):
        sources = {source: source for source in sources}
    if threshold is None:
        threshold = DELTA if is_paper else DEFAULT_THRESHOLD
    return Enricher(
        name,
        nlp.vocab.lang,
        strategy=strategy,
        sources={label: _source(nlp, name, source) for label, source in sources.items()},
        threshold=threshold,
        key=key,
        scorer=scorer,
    )


@Language.factory(
    "relsurf_classifier",
    default_config={"enrich": "relsurf_enrich", "threshold": None},
    requires=["doc._.relsurf_weights"],
    assigns=["doc._.relsurf_weights", "doc._.relsurf_relations"],
)
def make_classifier(nlp: Language, name: str, enrich: str, threshold: float | None) -> Callable:
    from .classifier import Classifier
    from .enrich import Enricher

    enricher = earlier_component(nlp, name, enrich, Enricher)
    return Classifier(name, nlp.vocab.lang, enricher=enricher, threshold=threshold)


@Language.factory(
    "relsurf_answer",
    default_config={
        "enrich": "relsurf_enrich",
        "endpoint": None,
        "timeout": 10.0,
        "limit": 1000,
        "min_confidence": 0.65,
        "today": None,
        "max_cost": None,  # has no effect, but saved configs hold it
    },
    requires=["doc._.relsurf_weights"],
    assigns=[
        f"doc._.relsurf_{name}"
        for name in (
            *("table", "query", "status", "reason", "answers"),
            *("confidence", "unknown", "explanation", "followed"),
            *("restatement", "sentence"),
        )
    ],
)
def make_answerer(
    nlp: Language,
    name: str,
    enrich: str,
    endpoint: str | None,
    timeout: float,
    limit: int,
    min_confidence: float,
    today: str | None,
    max_cost: float | None,
) -> Callable:
    from .answer import AnswerComponent
    from .enrich import Enricher
    from .secrets import hide_credentials

    if endpoint:
        hide_credentials(nlp, endpoint)
    return AnswerComponent(
        name,
        nlp.vocab.lang,
        enricher=earlier_component(nlp, name, enrich, Enricher),
        endpoint=endpoint,
        timeout=timeout,
        limit=limit,
        min_confidence=min_confidence,
        today=today,
    )


def earlier_component(nlp: Language, reader: str, name: str, kind: type["Component"]) -> Any:
    """The component that `reader` names in its config."""
    fitting = {pipe_name: pipe for pipe_name, pipe in nlp.components if isinstance(pipe, kind)}
    if name not in fitting:
        raise RelsurfError(
            f"'{reader}' reads '{name}', but no such component comes before it. Add '{name}' "
            f"first, or name one that fits: {list(fitting)}."
        )
    return fitting[name]


def _strategy(setting: Any) -> Any:
    if not isinstance(setting, str):
        return setting
    if setting == "joint":
        return make_joint_strategy()
    if setting in PAPER_STRATEGIES:
        return make_paper_strategy(setting)
    raise RelsurfError(
        f"'{setting}' is not a strategy. Use joint, {', '.join(PAPER_STRATEGIES)}, or a "
        'registered function such as {"@misc": "relsurf.JointStrategy.v1"}.'
    )


def _source(nlp: Language, reader: str, setting: Any) -> Any:
    from .source import EarlierSource, SourceComponent

    if not isinstance(setting, str):
        return setting
    if setting in SOURCES:
        return registry.misc.get(SOURCES[setting])()
    return EarlierSource(earlier_component(nlp, reader, setting, SourceComponent))
