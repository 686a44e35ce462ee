import json
import os
import re
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest
from making import results, write

from evalsight.dashboard.cli import main
from evalsight.data.errors import EvalsightError
from evalsight.data.selection import Selection
from evalsight.loaders import open_study
from evalsight.queries import accuracy
from evalsight.queries.reviews import reviewing
from evalsight.queries.scope import Scope
from evalsight.queries.sql import user_sql
from evalsight.queries.sql.tables import RELATIONS, tables_of
from evalsight.queries.sql.user_sql import EXAMPLES, Limits, run_query


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "runs/a.jsonl", results([1, 0, 1, None], category=["x", "x", "y", "y"]))
    write(tmp_path / "runs/b.jsonl", results([0, 0, 1, 1], category=["x", "x", "y", "y"], response="=1+1"))
    return tmp_path / "runs"


@pytest.fixture
def scope(folder):
    return Scope(open_study(folder), Selection())


def rows(scope, query, limits=None):
    return run_query(scope, query, limits).frame.to_numpy().tolist()


@pytest.mark.parametrize(
    "selection",
    [Selection(), Selection(judge="all", empty="exclude", errors="wrong"), Selection(where=("type=direct",))],
)
def test_outcomes_and_totals_add_up_to_every_accuracy(demo, selection):
    query = """
        SELECT benchmark, model, condition, count(score), coalesce(sum(score), 0) FROM outcomes GROUP BY ALL
        UNION ALL SELECT benchmark, model, condition, n, correct FROM totals"""
    ours = {tuple(row[:3]): row[3:] for row in rows(Scope(demo, selection), query)}
    table = accuracy(demo, selection).table
    assert len(ours) == len(table)
    for row in table.itertuples():
        assert ours[row.benchmark, row.model, row.condition] == pytest.approx([row.n, row.correct])


@pytest.mark.parametrize("title", EXAMPLES)
def test_every_example_gives_rows(demo, title):
    assert rows(Scope(demo, Selection(condition=("base",))), EXAMPLES[title])


def test_every_table_and_column_is_documented(scope):
    text = (Path(__file__).parents[2] / "docs/sql.md").read_text(encoding="utf-8")
    sections = dict(re.findall(r"(?s)### `(\w+)`\n(.*?)(?=\n##|\Z)", text))
    assert list(sections) == list(RELATIONS)
    for name, section in sections.items():
        first_cells = "".join(re.findall(r"(?m)^\|([^|]*)", section))
        assert set(re.findall(r"`(\w+)`", first_cells)) == set(tables_of(scope).columns(name))


def test_reviews_reach_the_tables_at_once(scope):
    query = "SELECT count(score), sum(score) FROM outcomes WHERE model = 'a'"
    assert rows(scope, query) == [[3, 2]]
    (_, first), (wrong, _) = rows(scope, "SELECT response, item FROM outcomes WHERE model = 'a' ORDER BY id LIMIT 2")
    reviewing.set_verdict(scope.study, wrong, "right")
    assert rows(scope, query) == [[3, 3]]
    reviewing.set_excluded(scope.study, first)
    assert rows(scope, query) == [[2, 2]]
    assert rows(scope, "SELECT id FROM items WHERE excluded") == [["q0"]]
    assert rows(scope, "SELECT kind FROM reviews ORDER BY 1") == [["exclude"], ["verdict"]]
    assert rows(scope.narrowed(apply_reviews="none"), query) == [[3, 2]]


def test_raters_are_numbers(tmp_path):
    write(
        tmp_path / "humans.jsonl", [row | {"rater": each} for each in ("WORKER1", "WORKER2") for row in results([1, 0])]
    )
    scope = Scope(open_study(tmp_path), Selection())
    assert rows(scope, "SELECT DISTINCT rater FROM outcomes ORDER BY 1") == [[1], [2]]
    assert "WORKER" not in str([rows(scope, f"FROM {name}") for name in RELATIONS])


@pytest.mark.parametrize("limits", [None, Limits()])
def test_queries_as_people_type_them(scope, limits):
    query = """-- é;
        SELECT model, 'é;' AS a, 1.5 AS a, [id]
        FROM Outcomes JOIN replies USING (response) ORDER BY 1 DESC, 4; -- x"""
    answer = run_query(scope, query, limits)
    assert list(answer.frame)[:3] == ["model", "a", "a_"]
    assert answer.frame.iloc[0].tolist() == ["b", "é;", 1.5, ["q0"]]
    assert rows(scope, "PIVOT (SELECT model, score FROM outcomes) ON model USING sum(score);", limits) == [[2, 2]]


@pytest.mark.parametrize(
    "query",
    [
        "DROP VIEW runs",
        "SET enable_external_access = true; SELECT 1",
        "FROM read_text('{other}')",
        "FROM glob('{folder}/*')",
        "WITH x AS (COPY runs TO '{other}' (USE_TMP_FILE false)) FROM x",
        "WITH x AS (COPY runs TO '{own}' (USE_TMP_FILE false)) FROM x",
    ],
)
def test_the_browser_only_reads_the_tables(scope, tmp_path, query):
    other = write(tmp_path / "other.txt", "private")
    with pytest.raises(EvalsightError, match=r"Only queries|one query|only these tables"):
        run_query(scope, query.format(other=other, folder=tmp_path, own=tables_of(scope).file("runs")), Limits())
    assert other.read_text() == "private"
    assert rows(scope, "SELECT count(*) FROM runs") == [[2]]


def test_the_browser_loads_no_extension(scope):
    names = "'enable_external_access', 'autoload_known_extensions', 'autoinstall_known_extensions'"
    assert rows(scope, f"SELECT value FROM duckdb_settings() WHERE name IN ({names})", Limits()) == [["false"]] * 3


def test_limits(scope):
    answer = run_query(scope, "FROM range(1000000000000)", Limits(rows=3))
    assert (len(answer.frame), answer.cut) == (3, True)
    assert not run_query(scope, "FROM range(3)", Limits(rows=3)).cut
    assert len(rows(scope, "SELECT repeat('x', 400) FROM range(9)", Limits(characters=1000))) == 2
    with pytest.raises(EvalsightError, match="stopped after 1 second"):
        run_query(scope, "SELECT sum(hash(range)) FROM range(1000000000000)", Limits(seconds=1))
    with pytest.raises(EvalsightError, match="more memory"):
        run_query(scope, "SELECT list(range) FROM range(100000000)", Limits(mebibytes=64))


def test_the_command_in_every_format(folder, capsys):
    def printed(form):
        query = "SELECT reply AS a_b, score, rater FROM outcomes JOIN replies USING (response) ORDER BY item LIMIT 1"
        assert main(["sql", query, str(folder), "--model", "b", "--where", "category=y", "--format", form]) == 0
        return capsys.readouterr().out

    assert json.loads(printed("json")) == [{"a_b": "=1+1", "score": 1, "rater": None}]
    assert printed("csv") == "a_b,score,rater\n'=1+1,1.0,\n"
    assert printed("text").splitlines()[-1].split() == ["=1+1", "1", "–"]
    assert all(r"a\_b" in printed(form) for form in ("markdown", "latex"))
    assert main(["sql", "SELECT nothing FROM runs", str(folder)]) == 2
    assert "nothing" in capsys.readouterr().err


def test_exports_are_read_by_other_engines(folder, tmp_path):
    for name in ("it's.duckdb", "one.parquet", "all"):
        assert main(["export", str(folder), "-o", str(tmp_path / name)]) == 0
    assert pd.read_parquet(tmp_path / "one.parquet").groupby("model")["score"].mean().tolist() == [2 / 3, 0.5]
    with duckdb.connect(tmp_path / "it's.duckdb", read_only=True) as database:
        for name in RELATIONS:
            table = pq.read_table(tmp_path / f"all/{name}.parquet")
            assert set(database.execute(f"FROM {name}").fetchall()) == {tuple(r.values()) for r in table.to_pylist()}
    assert pq.read_table(tmp_path / "all/replies.parquet").num_rows == 8
    assert not list(tmp_path.rglob(".evalsight-*"))


def test_an_export_never_replaces_a_result_file(tmp_path, capsys):
    source = tmp_path / "elsewhere.parquet"
    pd.DataFrame(results([1, 0])).to_parquet(source)
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/m.parquet").symlink_to(source)
    before = source.read_bytes()
    for path, output in (("runs", source), ("runs", "runs/m.parquet"), (source, source), ("runs", "runs/new")):
        assert main(["export", str(tmp_path / path), "-o", str(tmp_path / output), "--replace"]) == 2
        assert "result" in capsys.readouterr().err
    assert source.read_bytes() == before
    again = ["export", str(tmp_path / "runs"), "-o", str(tmp_path / "runs/study.duckdb")]
    assert [main(again), main(again), main([*again, "--replace"])] == [0, 2, 0]


def test_totals_have_one_row_a_run_whatever_the_grouping(tmp_path):
    def counts(times):
        block = {"n_pos": 5, "tp": 4, "fp": 2, "tn": 3, "fn": 1, "n_total": 10, "n_valid": 10}
        return {"normal": {name: value * times for name, value in block.items()} | {"neg_acc": 0.6}}

    totals = {"overall": counts(2), "per_category": {"color": counts(1), "count": counts(1)}}
    study = open_study(write(tmp_path / "m" / "mme_evaluation_results.json", totals))
    assert rows(Scope(study, Selection(by="category")), "SELECT n, correct FROM totals") == [[20, 14]]


def test_the_tables_of_a_killed_process_do_not_pile_up(scope, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    old, recent = (write(tmp_path / f"evalsight-sql-{name}" / "runs.parquet", "x").parent for name in "ab")
    os.utime(old, (0, 0))
    tables_of(scope)
    assert recent.exists() and not old.exists()


def test_a_query_outlives_the_death_of_the_process_started_for_it(scope):
    assert rows(scope, "SELECT 1", Limits()) == [[1]]
    (spare,) = user_sql._spare
    spare.kill()
    spare.wait()
    assert rows(scope, "SELECT 2", Limits()) == [[2]]
