"""Typed plans, their SPARQL, and the stores and endpoints that run it.

store = Store(graph)
result = store.run(Plan(Node("book", named=(node,)), through=(Step(author),)))
result.texts, result.query.sparql
"""
