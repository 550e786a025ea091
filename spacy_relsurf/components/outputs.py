"""What the components write on a Doc. Every name starts with a key, so instances can differ."""

import json
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Token

DEFAULT_KEY = "relsurf"

Slot = Any  # a tuple, though spaCy's stubs allow only strings as keys of `user_data`

# For each Doc whose token weights were read: the evidence they came from, and the weights.
_token_tables: WeakKeyDictionary[Doc, tuple[object, list[dict[str, float]]]] = WeakKeyDictionary()


def slot(extension: str) -> Slot:
    """Where spaCy keeps a Doc extension in `user_data`. Writing there skips the `doc._` proxy."""
    return ("._.", extension, None, None)


def register_doc_extension(name: str, **settings: Any) -> None:
    if not Doc.has_extension(name):
        Doc.set_extension(name, **settings)


def register_list_extension(name: str) -> None:
    """An extension that reads as a list even after DocBin has turned it into a tuple."""
    register_doc_extension(
        name, getter=partial(_read_list, slot(name)), setter=partial(_write_list, slot(name))
    )


def register_extensions(key: str) -> None:
    register_doc_extension(f"{key}_weights", default={})
    register_list_extension(f"{key}_relations")
    register_list_extension(f"{key}_evidence")
    if not Token.has_extension(f"{key}_weights"):
        getter = partial(_token_weights, slot(f"{key}_evidence"))
        Token.set_extension(f"{key}_weights", getter=getter)


def register_answer_extensions(key: str) -> None:
    register_doc_extension(f"{key}_status", default=None)
    register_doc_extension(f"{key}_reason", default=None)
    register_doc_extension(f"{key}_confidence", default=None)
    register_doc_extension(f"{key}_followed", default=False)
    for name in ("restatement", "sentence", "pick"):
        register_doc_extension(f"{key}_{name}", default=None)
    register_list_extension(f"{key}_earlier")
    register_list_extension(f"{key}_answers")
    register_list_extension(f"{key}_unknown")
    for name in (f"{key}_table", f"{key}_query", f"{key}_explanation"):
        getter, setter = partial(_read_json, slot(name)), partial(write_json, slot(name))
        register_doc_extension(name, getter=getter, setter=setter)


def write_json(place: Slot, doc: Doc, data: Any) -> None:
    """Nested data is kept as text, since DocBin would turn its lists into tuples."""
    doc.user_data[place] = json.dumps(data)


def _read_json(place: Slot, doc: Doc) -> Any:
    return json.loads(doc.user_data.get(place, "null"))


def labels_above(weights: dict[str, float], threshold: float) -> list[str]:
    labels = [label for label, weight in weights.items() if weight >= threshold]
    labels.sort()
    return labels


def doc_to_row(doc: Doc, key: str = DEFAULT_KEY) -> dict[str, Any]:
    """A Doc's results as JSON data: a line of `relsurf parse`, and what evaluation scores."""
    row = {
        "text": doc.text,
        "relations": _read_list(slot(f"{key}_relations"), doc),
        "weights": doc.user_data.get(slot(f"{key}_weights"), {}),
        "entities": [
            {
                "start": span.start_char,
                "end": span.end_char,
                "text": span.text,
                "role": span.label_,
                "id": span.kb_id_,
            }
            for span in doc.spans.get(key, ())
        ],
    }
    if (answers := slot(f"{key}_answers")) in doc.user_data:
        row["status"] = doc.user_data[slot(f"{key}_status")]
        row["confidence"] = doc.user_data[slot(f"{key}_confidence")]
        row["reason"] = doc.user_data[slot(f"{key}_reason")]
        row |= {n: doc.user_data.get(slot(f"{key}_{n}")) for n in ("restatement", "sentence")}
        query, table = (_read_json(slot(f"{key}_{name}"), doc) or {} for name in ("query", "table"))
        row |= {name: query.get(name) for name in ("sql", "parameters", "sparql")}
        row["answers"] = _read_list(answers, doc)
        row |= {name: table.get(name) for name in ("columns", "rows")}
    return row


def _read_list(place: Slot, doc: Doc) -> list:
    return list(doc.user_data.get(place, ()))


def _write_list(place: Slot, doc: Doc, values: list) -> None:
    doc.user_data[place] = values


def _token_weights(place: Slot, token: Token) -> dict[str, float]:
    """R_w(r). All of a Doc's tokens are worked out together, so a loop over them stays linear."""
    doc = token.doc
    evidence = doc.user_data.get(place, ())
    source, table = _token_tables.get(doc, (None, []))
    if source is not evidence:
        table = [{} for _ in range(len(doc))]
        for start, end, weights, _ in evidence:
            for best in table[start:end]:
                best.update({r: w for r, w in weights.items() if w > best.get(r, 0.0)})
        _token_tables[doc] = evidence, table
    return dict(table[token.i])


register_extensions(DEFAULT_KEY)
register_answer_extensions(DEFAULT_KEY)
