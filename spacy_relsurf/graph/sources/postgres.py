"""A PostgreSQL server: its tables, their keys, and a sample of their rows."""

from typing import Any

from ...errors import RelsurfError, needs_extra
from ..records import Link, Server
from .given import Address
from .sheet import Sheet, Stored, check_width, quoted
from .typed import cells_of_values

SAMPLE_ROWS = 100_000
_CONNECT_SECONDS, _QUERY_SECONDS = 10, 120

_TABLES = """
    SELECT oid, relname, relkind, reltuples FROM pg_class
    WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
        AND relkind IN ('r', 'p', 'v', 'm') AND relispopulated AND NOT relispartition
        AND has_any_column_privilege(oid, 'SELECT')
    ORDER BY relname"""
_COLUMNS = """
    SELECT attname, format_type(coalesce(nullif(typbasetype, 0), atttypid), NULL)
    FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
    WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped
        AND has_column_privilege(attrelid, attnum, 'SELECT')
    ORDER BY attnum"""
_NAMES = """ARRAY(
    SELECT attname::text FROM unnest({1}) WITH ORDINALITY AS listed (number, place)
    JOIN pg_attribute ON attrelid = {0} AND attnum = number ORDER BY place)"""
_KEYS = f"""
    SELECT {_NAMES.format("conrelid", "conkey")}, relname, {_NAMES.format("confrelid", "confkey")}
    FROM pg_constraint LEFT JOIN pg_class ON pg_class.oid = confrelid
    WHERE conrelid = %s AND (contype = 'p' OR contype = 'f' AND relnamespace = connamespace)
    ORDER BY conname"""
_STORED: dict[str, Stored] = {
    **dict.fromkeys(("smallint", "integer", "bigint", "real", "double precision"), "number"),
    **dict.fromkeys(("numeric", "money"), "number"),
    **dict.fromkeys(("date", "timestamp with time zone", "timestamp without time zone"), "date"),
    "boolean": "flag",
    "interval": "duration",
}


def read_postgres(address: Address) -> tuple[list[Sheet], Server]:
    with needs_extra("postgres", "Reading PostgreSQL"):
        import psycopg
    try:
        with psycopg.connect(
            address.url, password=address.password, connect_timeout=_CONNECT_SECONDS
        ) as database:
            database.read_only = True
            database.execute(f"SET LOCAL statement_timeout = '{_QUERY_SECONDS}s'")
            database.execute("SET LOCAL DateStyle = ISO")
            [(schema,)] = database.execute("SELECT current_schema()")
            server = Server(address.url, schema, {}, address.password)
            tables = database.execute(_TABLES).fetchall()
            sheets = [_read_table(database, server, *table) for table in tables]
    except psycopg.Error as error:
        raise RelsurfError(
            f"Can't read {address}: {' '.join(str(error).split())}. Check the URL, and give the "
            "password in PGPASSWORD or ~/.pgpass."
        ) from None
    if not sheets:
        raise RelsurfError(
            f"{address} has no table that this user may read in the schema {schema}. For another "
            "schema, end the URL with ?options=-csearch_path%3DNAME."
        )
    return sheets, server


def _read_table(
    database: Any, server: Server, oid: int, name: str, form: str, estimate: float
) -> Sheet:
    types = {c: kind for c, kind in database.execute(_COLUMNS, [oid]) if kind != "bytea"}
    sheet = Sheet(f"{server.url}, table {name}", name, {}, 0, database=server.url, is_live=True)
    check_width(len(types), sheet.source)
    server.types[name] = types
    place = f"{quoted(server.schema)}.{quoted(name)}"
    is_large = estimate > SAMPLE_ROWS and form != "v"
    spread = (
        f"TABLESAMPLE SYSTEM ({100 * SAMPLE_ROWS / estimate}) REPEATABLE (0)" if is_large else ""
    )
    selected = ", ".join(_selected(column, kind) for column, kind in types.items())
    rows = database.execute(
        f"SELECT {selected} FROM {place} {spread} LIMIT {SAMPLE_ROWS}"
    ).fetchall()
    for i, (column, kind) in enumerate(types.items()):
        sheet.columns[column] = cells_of_values([row[i] for row in rows])[0]
        sheet.stored[column] = _STORED.get(kind, "text")
    sheet.size = len(rows)
    if is_large:
        sheet.size = int(estimate)
    elif len(rows) == SAMPLE_ROWS:
        [(sheet.size,)] = database.execute(f"SELECT count(*) FROM {place}")
    if sheet.size > len(rows):
        sheet.notes.append(
            f"{sheet.source}: names are learned from {len(rows):,} of about {sheet.size:,} rows. "
            "Answers come from all of them."
        )
    for columns, target, ends in database.execute(_KEYS, [oid]):
        if target:
            sheet.links.append(Link(name, tuple(columns), target, tuple(ends)))
        elif set(columns) <= set(types):
            sheet.key = tuple(columns)
    return sheet


def _selected(column: str, kind: str) -> str:
    """As text where Python's own types can't hold every value, such as the date infinity."""
    if kind in ("interval", "boolean"):
        return quoted(column)
    casts = {"money": "::numeric", "timestamp with time zone": "::timestamp"}
    return f"{quoted(column)}{casts.get(kind, '')}::text"
