"""One SELECT over Parquet files, in a database of its own.

The browser's queries run this file as a program, with a request on standard input, so that it can be stopped
whatever it does. It imports nothing of evalsight, so that it starts quickly.
"""

import contextlib
import glob
import importlib
import itertools
import json
import os
import sys
import threading
from typing import Any

import duckdb

_AS_THEY_ARE = {"boolean", "varchar", "float", "double"}


class Refused(Exception):
    pass


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def parquet(path: str) -> str:
    """DuckDB reads a path as a pattern."""
    return f"read_parquet({literal(glob.escape(path))}, hive_partitioning = false)"


def answer(
    query: str, files: dict[str, str], schemas: dict[str, dict[str, str]], limits: dict[str, Any] | None
) -> dict[str, Any]:
    """columns, types, rows and cut; or error. Tables without a file can be described, but not read."""
    settings: dict[str, Any] = dict.fromkeys(
        ("autoinstall_known_extensions", "autoload_known_extensions", "python_enable_replacements"), False
    )
    try:
        with duckdb.connect(config=settings) as database:
            database.execute("SET enable_progress_bar = false")
            for name, columns in schemas.items():
                if name not in files:
                    unread = ", ".join(f'NULL::{kind} AS "{column}"' for column, kind in columns.items())
                    refusal = f"error('Spell out the name of the table {name} in the query.')"
                    database.execute(f"CREATE VIEW {name} AS SELECT {unread} WHERE {refusal}")
                elif limits:
                    from pyarrow import dataset

                    # Arrow reads the file. DuckDB could write any that it may read, by a COPY within a SELECT.
                    database.register(name, dataset.dataset(files[name], format="parquet"))
                else:
                    database.execute(f"CREATE VIEW {name} AS FROM {parquet(files[name])}")
            if limits:
                database.execute(
                    f"""
                    SET memory_limit = '{limits["mebibytes"]}MiB'; SET temp_directory = ''; SET threads = 2;
                    SET enable_external_access = false; SET lock_configuration = true"""
                )
            return _fetch(_relation(database, query), limits)
    except (duckdb.OutOfMemoryException, MemoryError):
        limit = f" than its {limits['mebibytes']:,} MiB" if limits else ""
        return {"error": f"The query needs more memory{limit}."}
    except duckdb.PermissionException:
        return {"error": "From the browser, a query reads only these tables. `evalsight sql` can read other files."}
    except (duckdb.Error, Refused, UnicodeError) as error:
        return {"error": str(error)}


def _relation(database: duckdb.DuckDBPyConnection, query: str) -> duckdb.DuckDBPyRelation:
    statements = database.extract_statements(query)
    if len(statements) != 1:
        raise Refused("Give one query at a time." if statements else "Give a query.")
    kind, text = statements[0].type, query.encode()
    starts = [start for start, _ in duckdb.tokenize(query)]
    kept = [start for start in starts if not text.startswith((b";", b"--", b"/*"), start)]
    end = next((start for start in starts if start > kept[-1] and text[start : start + 1] == b";"), None)
    query = text[kept[0] : end].decode() + "\n"  # it will stand in brackets, so without its semicolon
    if kind == duckdb.StatementType.SELECT:
        return database.sql(query)
    # Whatever holds a PIVOT that does not list its values has this type. Only a query can stand in brackets.
    if kind == duckdb.StatementType.MULTI:
        with contextlib.suppress(duckdb.ParserException):
            return database.sql(f"FROM ({query})")
    raise Refused("Only queries that read are run: SELECT, FROM, WITH, PIVOT, DESCRIBE, SUMMARIZE and SHOW.")


def _fetch(relation: duckdb.DuckDBPyRelation, limits: dict[str, Any] | None) -> dict[str, Any]:
    columns, casts, types = relation.columns, [], []
    for place, kind in enumerate(relation.types, 1):
        whole, listed = kind.id.endswith(("int", "integer")), str(kind) in ("VARCHAR[]", "INTEGER[]", "DOUBLE[]")
        cast = "" if whole or listed or kind.id in _AS_THEY_ARE else "DOUBLE" if kind.id == "decimal" else "VARCHAR"
        casts.append(f"#{place}{f'::{cast}' * bool(cast)} AS c{place}")
        types.append("whole" if whole else "real" if kind.id in ("float", "double", "decimal") else "other")
    relation = relation.project(", ".join(casts))
    if not limits:
        return {"columns": columns, "types": types, "rows": relation.fetchall(), "cut": False}
    rows = relation.limit(limits["rows"] + 1).fetchall()
    sizes = itertools.accumulate(len(str(row)) for row in rows[: limits["rows"]])
    kept = sum(size <= limits["characters"] for size in sizes)
    return {"columns": columns, "types": types, "rows": rows[:kept], "cut": kept < len(rows)}


def _main() -> None:
    importlib.import_module("pyarrow.dataset")  # while it waits
    if not (given := sys.stdin.read()):  # the server has gone
        return
    request = json.loads(given)
    limits = request["limits"]
    # Even if the server is gone by then.
    watchdog = threading.Timer(limits["seconds"] + 2, os._exit, [1])
    watchdog.daemon = True
    watchdog.start()
    with contextlib.suppress(ImportError, ValueError, OSError):  # DuckDB's own limit leaves out texts and lists
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, ((limits["mebibytes"] + 1024) << 20,) * 2)
    print(json.dumps(answer(**request)), flush=True)
    os._exit(0)  # unloading the libraries would take as long as the query


if __name__ == "__main__":
    _main()
