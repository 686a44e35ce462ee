import numpy as np
import pyarrow as pa
import pytest
import statsmodels.api as sm
import tiktoken
from hypothesis import given
from hypothesis import strategies as st
from making import results, write

from evalsight.data.errors import EvalsightError
from evalsight.data.selection import Selection
from evalsight.loaders import open_study
from evalsight.queries import length, length_bands, length_bins, length_limit, length_spread, length_within
from evalsight.queries.browsing import ItemFilter, find_items
from evalsight.queries.counting import count_words
from evalsight.queries.scope import Scope

RNG = np.random.default_rng(9)
WORDS = np.concatenate([[0, 0], RNG.integers(1, 90, 198)])
RIGHT, OTHER = (RNG.random((2, 200)) < 0.8 - WORDS / 150).astype(int)
SOME = WORDS > 0


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("length")
    replies = ["ab " * each for each in WORDS]
    logged = {"output_tokens": (3 * WORDS + 7).tolist(), "reasoning_tokens": (WORDS + 7).tolist()}
    write(folder / "a.jsonl", results(RIGHT.tolist(), response=replies, **logged))
    write(folder / "b.jsonl", results(OTHER.tolist(), response=replies))
    return folder


@pytest.fixture(scope="module")
def study(folder):
    return open_study(folder)


@given(st.lists(st.text(st.sampled_from("a \n\t\x1c\x85\xa0\u2003\u200b\u3000é語😀\0") | st.characters(codec="utf-8"))))
def test_words_are_those_of_split(texts):
    assert count_words(pa.array(["cut off", *texts])[1:]).tolist() == [len(text.split()) for text in texts]


def test_odds_ratio_with_empty_replies_apart(study):
    row = length(study).table.iloc[0]
    fit = sm.Logit(RIGHT[SOME], sm.add_constant(np.log2(WORDS[SOME]))).fit(disp=0)
    assert row[["unit", "n", "empty"]].tolist() == ["words", 198, 2]
    assert row[["odds_ratio", "low", "high"]].tolist() == pytest.approx(np.exp([fit.params[1], *fit.conf_int()[1]]))


@pytest.mark.parametrize(
    ("unit", "named", "sizes"),
    [
        ("auto", "tokens", 2 * WORDS),
        ("output", "output", 3 * WORDS + 7),
        ("reasoning", "reasoning", WORDS + 7),
        ("characters", "characters", 3 * WORDS),
    ],
)
def test_units(study, unit, named, sizes):
    assert length(study, model="a", unit=unit).table.loc[0, ["unit", "median"]].tolist() == [
        named,
        np.median(sizes[sizes > 0]),
    ]


def test_a_run_without_the_unit_is_named(study):
    assert "Left out, having no length in this unit: b." in length(study, unit="tokens").notes
    with pytest.raises(EvalsightError, match="another unit"):
        length(study, model="b", unit="tokens")


def test_trim_keeps_up_to_the_95th_percentile(study):
    kept = SOME & (np.percentile(WORDS, 95) >= WORDS)
    assert length(study, trim=True).table.loc[0, ["n", "trimmed"]].tolist() == [kept.sum(), 198 - kept.sum()]


@pytest.mark.parametrize("options", [{}, {"bin_width": 10}])
def test_bins_lead_to_their_items(study, options):
    table = length_bins(study, model="b", **options).table
    assert table["n"].sum() == 198
    for row in table.itertuples():
        inside = (row.shortest <= WORDS) & (row.longest >= WORDS)
        assert row.accuracy == pytest.approx(OTHER[inside].mean())
        wanted = ItemFilter(run=("b",), length=(row.shortest, row.longest))
        assert len(find_items(Scope(study, Selection()), wanted)) == row.n == inside.sum()


def test_a_runs_own_scores_do_not_set_its_bands(study):
    table = length_bands(study, model="a").table
    easy = SOME & (OTHER == 1)
    assert table.loc[table["band"] == "easy", ["n", "correct"]].sum().tolist() == [easy.sum(), RIGHT[easy].sum()]
    assert len(find_items(Scope(study, Selection()), ItemFilter(run=("a",), band="easy"))) == OTHER.sum()


def test_spread(study):
    result = length_spread(study, model="b")
    assert result.table["median"].tolist() == [np.median(WORDS[SOME & (each == OTHER)]) for each in (1, 0)]
    assert result.extras["bins"].frame["n"].sum() == 198


def test_the_demos_limit_and_its_one_true_effect_are_found(demo):
    problems = {"benchmark": "simulated-word-problems"}
    limits, within = length_limit(demo, **problems).table, length_within(demo, **problems).table
    assert limits.loc[limits["piled"] == "yes", ["model", "limit"]].to_numpy().tolist() == [["Sim-Cedar", 512]]
    assert (length(demo, **problems).table["p_adjusted"] < 0.05).all()
    p = within.set_index("model")["p_adjusted"]
    assert p["Sim-Birch"] < 0.05 < p["Sim-Alder"]


def test_a_given_limit(study):
    assert length_limit(study, model="b", limit=80).table.loc[0, "at_limit"] == (WORDS >= 80).sum()


@pytest.mark.parametrize("analysis", [length, length_bins, length_bands, length_spread, length_limit])
def test_replies_that_are_all_empty(tmp_path, analysis):
    for model in "ab":
        write(tmp_path / f"{model}.jsonl", results([0, 1], response=""))
    result = analysis(open_study(tmp_path), trim=True) if analysis is length else analysis(open_study(tmp_path))
    assert result.table.empty
    assert "4 replies of length zero" in " ".join(result.notes)


def test_tiktoken_offline_and_online(folder, monkeypatch):
    def offline(_):
        raise ConnectionError

    study = open_study(folder)
    monkeypatch.setattr(tiktoken, "get_encoding", offline)
    with pytest.raises(EvalsightError, match="could not download"):
        length(study, unit="cl100k_base")
    ranks = {bytes([byte]): byte for byte in range(256)} | {b"ab": 256}
    stand_in = tiktoken.Encoding("stand-in", pat_str=r"\w+|\s", mergeable_ranks=ranks, special_tokens={})
    monkeypatch.setattr(tiktoken, "get_encoding", lambda _: stand_in)
    assert length(study, unit="cl100k_base").table.loc[0, "median"] == np.median(2 * WORDS[SOME])


def test_a_finding_names_the_one_setting_that_it_speaks_of(demo):
    assert length(demo).finding.startswith("On simulated-occlusion under base, longer")
    assert length(demo, benchmark="simulated-occlusion", condition="base").finding.startswith("Longer")


def test_another_condition_changes_no_adjusted_p_and_another_model_is_said_to(demo):
    every = length(demo, benchmark="simulated-occlusion")
    base = length(demo, benchmark="simulated-occlusion", condition="base")
    assert every.table.query("condition == 'base'")["p_adjusted"].tolist() == pytest.approx(base.table["p_adjusted"])
    assert "all runs shown (5 tests)" in base.brief_method()
    assert "more or fewer models changes" in base.full_method


def test_a_p_is_called_adjusted_only_if_it_was(study):
    assert "adjusted p" in length(study).finding
    assert "adjusted" not in length(study, correction="none").finding + length(study, model="a").finding


def test_an_analysis_without_groups_claims_none(demo):
    result = length_bins(demo, benchmark="simulated-occlusion", condition="base", by="type")
    assert result.origin.selection.by is None
    assert "no groups" in result.notes[0]


def test_the_bands_of_a_finding_average_the_same_runs(tmp_path):
    """Only c and d have easy items, so their accuracy there must not stand beside everyone's on the hard ones."""
    for model, right in {"a": range(40), "b": range(40), "c": [], "d": []}.items():
        replies = ["ab " * (1 + i % 2) for i in range(200)]
        write(tmp_path / f"{model}.jsonl", results([i in right for i in range(200)], response=replies))
    assert length_bands(open_study(tmp_path)).finding.endswith("4 runs goes from 10.0% to 10.0% on hard items.")
