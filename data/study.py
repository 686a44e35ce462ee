"""A loaded study: its tables in DuckDB, and the catalog of what they hold."""

import contextlib
import itertools
import re
import weakref
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import duckdb
import msgspec
import pandas as pd
import pyarrow as pa

from .catalog import Catalog, Facet, Run
from .config import Config
from .display import Display
from .errors import EvalsightError
from .memo import Memo
from .replies import CACHE_GONE, Texts
from .reviews import Reviews
from .schema import TABLES

_LARGE = 4_000_000  # responses
_SETTINGS: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


class Derived:
    """A table computed from the study. It never changes, and is dropped once nothing holds this object."""

    def __init__(self, name: str) -> None:
        self.name = name


class Study:
    """Its tables never change, so it is safe to share between threads."""

    def __init__(
        self,
        catalog: Catalog,
        tables: Mapping[str, pa.Table],
        *,
        paths: Sequence[Path],
        config: Config,
        version: str,
        reviews: Reviews,
    ) -> None:
        self.catalog = catalog
        self.runs = catalog.runs
        self.benchmarks = {benchmark.name: benchmark for benchmark in catalog.benchmarks}
        self.paths = tuple(paths)
        self.config = config
        self.version = version
        self.reviews = reviews
        self.lasting = Memo(64)  # for what depends on neither reviews nor display names
        self.restyle(config.display)
        # Most of these have a row for each response, and every review or scoring rule makes another.
        self._derived = Memo(12 if sum(run.responses for run in self.runs) < _LARGE else 5)
        self._serial = itertools.count()
        self._unused: list[str] = []
        self._database = duckdb.connect(config=_SETTINGS)
        self._database.execute("SET enable_progress_bar = false")
        for name, columns in TABLES.items():
            self._database.execute(f"CREATE TABLE {name} ({columns})")
            if name in tables:
                self.execute(f"INSERT INTO {name} BY NAME FROM incoming", {"incoming": tables[name]}).close()
        self._database.execute(f"CREATE VIEW replies AS {catalog.replies.view()}")

    def restyle(self, display: Display) -> None:
        """Use other names, order and colours, in every tab, whether or not they are saved."""
        self.own_display = display  # the user's choices alone, which is what to save
        self.display = msgspec.structs.replace(display, names=self.catalog.short_names | display.names)
        self._memos = Memo(2)

    @property
    def memo(self) -> Memo:
        """It starts afresh with every review, so no key needs to mention them."""
        return self._memos.get(self.reviews.now.version, lambda: Memo(256))

    def label(self, run: Run) -> str:
        return self.display.run(run.model, run.condition)

    def simulated(self, *benchmarks: str) -> bool:
        """Whether any of these benchmarks is; with none named, whether any at all is."""
        return any(each.simulated for name, each in self.benchmarks.items() if not benchmarks or name in benchmarks)

    def facets(self, benchmark: str) -> dict[str, Facet]:
        return {facet.name: facet for facet in self.catalog.facets if facet.benchmark == benchmark}

    def execute(self, query: str, values: Mapping[str, Any]) -> duckdb.DuckDBPyConnection:
        """Run on a cursor of its own. A frame among `values` is a table of that name; the rest bind to `$name`."""
        cursor = self._database.cursor()
        named = set(re.findall(r"\$(\w+)", query))
        for name, value in values.items():
            if isinstance(value, pa.Table | pd.DataFrame):
                cursor.register(name, value)
        try:
            return cursor.execute(query, {name: value for name, value in values.items() if name in named})
        except duckdb.IOException as error:
            raise EvalsightError(CACHE_GONE) from error

    def sql(self, query: str, /, **values: Any) -> pd.DataFrame:
        with self.execute(query, values) as cursor:
            return cursor.df()

    def derive(self, key: Hashable, query: str, /, **values: Any) -> Derived:
        """The rows of a costly query, kept as a table for whoever asks with the same key."""
        return self._derived.get(key, lambda: self.table(query, **values))

    def table(self, query: str, /, **values: Any) -> Derived:
        """A table that lasts as long as its holder."""
        with contextlib.suppress(IndexError):  # other threads pop too
            while name := self._unused.pop():
                self.execute(f"DROP TABLE {name}", {}).close()
        table = Derived(f"derived_{next(self._serial)}")
        self.execute(f"CREATE TABLE {table.name} AS {query}", values).close()
        weakref.finalize(table, self._unused.append, table.name)
        return table

    def replies(self, responses: Iterable[int]) -> dict[int, Texts]:
        """The texts of a few responses, read without scanning the others."""
        return self.catalog.replies.read(responses)
