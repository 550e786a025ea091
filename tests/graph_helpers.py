"""Writing small data files, and looking at a graph as plain Python values."""

import math

from spacy_relsurf.graph.options import ReadOptions
from spacy_relsurf.graph.read import read_dataset, read_graph


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(folder, content, name="items.csv", *, schema=None, lang="en", **options):
    path = write(folder, name, content)
    return read_graph([path], schema, lang=lang, options=ReadOptions(**options))


def records(folder, content, name="items.csv"):
    return read_dataset(write(folder, name, content))


def column_of(dataset, table, name):
    """Each row's value, or its text where it has none."""
    cells = dataset.cells[table][name]
    pairs = zip(cells.row_texts(), cells.row_values().tolist(), strict=True)
    return [text if math.isnan(value) else value for text, value in pairs]


def rows_of(dataset, table):
    columns = (column_of(dataset, table, column.name) for column in dataset.table(table).columns)
    return list(zip(*columns, strict=True))


def facts(graph):
    """(subject, label, object) for each triple, with a value as its number where it has one."""

    def shown(node):
        return graph.names[node] if math.isnan(graph.values[node]) else graph.values.item(node)

    relations = graph.schema.relations
    return {(graph.names[s], relations[r].label, shown(o)) for s, r, o in graph.triples.tolist()}


def objects(graph, relation, subject=None):
    return {
        target
        for name, label, target in facts(graph)
        if label.endswith(f".{relation}") and subject in (None, name)
    }


def aliases(graph):
    return {
        (alias, graph.names[node])
        for alias, node in zip(graph.aliases, graph.alias_nodes.tolist(), strict=True)
    }


def arrays(graph):
    """All that a graph holds, in a form that can be compared."""
    numbers = (graph.node_types, graph.values, graph.triples, graph.alias_nodes)
    strings = (graph.names, graph.ids, graph.aliases)
    return graph.schema, [a.tobytes() for a in numbers], [list(texts) for texts in strings]
