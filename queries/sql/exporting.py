"""The documented tables as files that other tools read."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

import duckdb

from ...data.errors import EvalsightError, unknown
from ...data.study import Study
from ..scope import Scope
from .engine import literal, parquet
from .tables import RELATIONS, Tables, tables_of


def export(scope: Scope, output: Path, names: Sequence[str] = (), replace: bool = False) -> list[str]:
    """Write FILE.duckdb, FILE.parquet (one table) or a folder of Parquet files, and return the tables' names."""
    for name in set(names) - RELATIONS.keys():
        raise unknown("table", name, RELATIONS)
    suffix = "" if output.is_dir() else output.suffix.lower()
    if suffix not in ("", ".duckdb", ".parquet"):
        raise EvalsightError(f"Name a .duckdb file, a .parquet file or a folder, not {output.name}.")
    names = list(dict.fromkeys(names or (["outcomes"] if suffix == ".parquet" else RELATIONS)))
    if suffix == ".parquet" and len(names) > 1:
        raise EvalsightError("A .parquet file holds one table. Name a folder for several.")
    targets = [output] if suffix else [output / f"{name}.parquet" for name in names]
    for target in targets:
        _check(scope.study, target, replace)
    tables = tables_of(scope)
    targets[0].parent.mkdir(parents=True, exist_ok=True)
    # Nothing takes its name until it is whole.
    with tempfile.TemporaryDirectory(prefix=".evalsight-", dir=targets[0].parent) as folder:
        drafts = [Path(folder, f"draft{place}{target.suffix}") for place, target in enumerate(targets)]
        if suffix == ".duckdb":
            _write_database(tables, names, drafts[0])
        else:
            for name, draft in zip(names, drafts, strict=True):
                shutil.copyfile(tables.file(name), draft)
        for draft, target in zip(drafts, targets, strict=True):
            draft.replace(target)
    return names


def _check(study: Study, target: Path, replace: bool) -> None:
    real, given = target.resolve(), [path.resolve() for path in study.paths]
    results = (*given, *map(Path, study.catalog.sources))
    if target.exists() and any(each.exists() and target.samefile(each) for each in results):
        raise EvalsightError(f"{target} is one of the result files, which are never changed.")
    places = (real, target.parent.resolve() / target.name)
    if target.suffix.lower() == ".parquet" and any(place.is_relative_to(path) for place in places for path in given):
        raise EvalsightError(f"{target} lies among the results, where it would be read as results too.")
    if target.exists() and not replace:
        raise EvalsightError(f"{target} exists. Choose another name, or give --replace.")
    if Path(f"{target}.wal").exists():
        raise EvalsightError(f"{target} is open in another program, or was not closed. Choose another name.")


def _write_database(tables: Tables, names: Sequence[str], path: Path) -> None:
    simulated = " Simulated data." * tables.scope.study.simulated(*tables.scope.selection.benchmark)
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        # The oldest format, which every DuckDB from 1.0 on can open.
        database.execute(f"ATTACH {literal(str(path))} AS written (STORAGE_VERSION 'v1.0.0')")
        for name in names:
            database.execute(f"CREATE TABLE written.{name} AS FROM {parquet(str(tables.file(name)))}")
            about = literal(f"One row is {RELATIONS[name].row}.{simulated}")
            database.execute(f"COMMENT ON TABLE written.{name} IS {about}")
        database.execute("DETACH written")
