import contextlib
import os
from pathlib import Path

import numpy as np
import pytest
from making import reports, results, tally, write
from scipy import stats

from evalsight.data.analyses import ANALYSES
from evalsight.data.errors import EvalsightError
from evalsight.loaders import open_study
from evalsight.loaders.readers.grounding.sniffing import model_in
from evalsight.queries import accuracy, amber, analysis_named, degradation, independence, layers, unpaired, yes_no


def block(tp, fp, tn, fn):
    return {"n": tp + fp + tn + fn, "n_pos": tp + fn, "neg_acc": 0.5, "tp": tp, "tn": tn, "fp": fp, "fn": fn}


def by_category(folder, tp=40):
    blocks = {
        "color": block(tp, 5, 45, 50 - tp),
        "count": block(25, 15, 35, 25),
        "all": block(tp + 25, 20, 80, 75 - tp),
    }
    sized = {name: {"normal": {"n_total": each["n"], "n_valid": each.pop("n")} | each} for name, each in blocks.items()}
    write(folder / "mme_evaluation_results.json", {"overall": sized.pop("all"), "per_category": sized})


def test_totals_get_accuracy_and_unpaired_tests_and_no_items(tmp_path):
    totals = {"normal": block(45, 5, 45, 5), "black_p0.5": block(30, 5, 43, 20), "config": {"n_eval": 300}}
    write(tmp_path / "Big-7B" / "results" / "perturbation_results.json", totals)
    study = open_study(tmp_path)
    assert tally(tmp_path, keys=("model", "condition")) == {
        ("Big-7B", "normal"): (90, 100, 0),
        ("Big-7B", "black_p0.5"): (73, 98, 2),
    }
    row = degradation(study).table.iloc[1]
    assert row["p"] == pytest.approx(stats.fisher_exact([[73, 25], [90, 10]]).pvalue)
    assert [row["low"], row["high"]] == pytest.approx(stats.binomtest(73, 98).proportion_ci(method="wilson"))
    assert yes_no(study).table["f1"].tolist() == pytest.approx([0.9, 60 / 85])
    assert study.sql("FROM items").empty
    assert "totals only" in accuracy(study).notes[-1]


def test_each_shape_of_totals_finds_its_benchmark(tmp_path):
    ran = {"ran": 10, "missing_img": 1, "parsed": 8, "parse_fail": 2, "yes_cnt": 6}
    write(tmp_path / "a.json", {"original": ran, "black_mask": ran, "delta": {}})
    write(tmp_path / "b.json", {"results": {"normal": {"n": 20, "acc": 0.85, "parse_fail": 0.0}}})
    write(tmp_path / "c.json", {"75": (drop := {"acc": 0.5, "n": 4, "tp": 1, "tn": 1, "fp": 1, "fn": 1}), "0": drop})
    summed = {"drop": 0.5, "n": 300, "accuracy": 0.9133, "accuracy_yes_subset": 0.8571, "n_yes_subset": 147}
    write(tmp_path / "d" / "summary.json", {"model": "d", "drops": [summed]})
    write(tmp_path / "e.json", {"results": {"normal": {"n": 20, "acc": 0.85}}})
    assert tally(tmp_path, keys=("benchmark", "condition")) == {
        ("MME entity masking (totals)", "original"): (6, 8, 3),
        ("MME entity masking (totals)", "black_mask"): (6, 8, 3),
        ("A-OKVQA (totals)", "normal"): (17, 20, 0),
        ("POPE (totals)", "drop_0"): (2, 4, 0),
        ("POPE (totals)", "drop_0.75"): (2, 4, 0),
        ("d (totals)", "drop_0.5"): (274, 300, 0),
    }
    assert yes_no(open_study(tmp_path), model="d").table[["tp", "fp", "tn", "fn"]].to_numpy().tolist() == [
        [126, 5, 148, 21]
    ]


def test_totals_that_do_not_add_up_fail(tmp_path):
    write(tmp_path / "m.json", {"normal": block(1, 1, 1, 1) | {"n": 5}})
    assert "add up to 4, not 5" in reports(tmp_path)["m.json"].message


def test_totals_by_category_are_filtered_and_tested(tmp_path):
    by_category(tmp_path / "a")
    by_category(tmp_path / "b", tp=20)
    study = open_study(tmp_path)
    assert tally(tmp_path, where={"category": "color"}) == {"a": (85, 100, 0), "b": (65, 100, 0)}
    result = independence(study, model="a")
    assert result.table["p"][0] == pytest.approx(stats.chi2_contingency([[85, 15], [60, 40]], correction=False).pvalue)
    assert result.counts.scored == 200
    assert unpaired(study).table["p"][0] == pytest.approx(stats.fisher_exact([[145, 55], [125, 75]]).pvalue)


def test_every_analysis_copes_with_totals_beside_rows(tmp_path):
    by_category(tmp_path / "a")
    by_category(tmp_path / "b")
    write(tmp_path / "rows" / "m.jsonl", results([1, 0, 1], category="color"))
    study = open_study(tmp_path)
    for each in map(analysis_named, ANALYSES):
        if any(each.needs.met(study, benchmark) for benchmark in study.benchmarks):
            assert each(study).finding
            with contextlib.suppress(EvalsightError):
                assert each(study, benchmark="MME (totals)").finding


def test_ambers_scores_join_its_responses(tmp_path):
    write(tmp_path / "outputs_generative_m" / "outputs_blur_0.5.json", [{"id": 1, "response": "A boat."}])
    write(tmp_path / "splits_m" / "blur_0.5" / "split_1.json", [{"id": 1, "response": "A boat."}])
    splits = [{"CHAIR": each, "Cover": 44.0, "Hal": 30.0, "Cog": 2.0} for each in (8.0, 9.0, 10.6)]
    write(tmp_path / "stats.json", {"model": "m", "condition": "blur_0.5", "statistics": {}, "split_metrics": splits})
    write(
        tmp_path / "n" / "AMBER_results.txt", "Generative Task:\r\nCHAIR:\t\t 7.5\r\nCover: 50\r\nHal: 37\r\nCog: 3\r\n"
    )
    study = open_study(tmp_path)
    assert [(run.model, run.responses) for run in study.runs] == [("m", 1), ("n", 0)]
    result = amber(study)
    assert result.table["chair"].tolist() == pytest.approx([0.092, 0.075])
    interval = stats.ttest_1samp([0.08, 0.09, 0.106], 0).confidence_interval()
    assert result.extras["intervals"].frame.loc[0, ["low", "high"]].tolist() == pytest.approx(interval)


def test_arrays_by_layer(tmp_path):
    intra, inter = np.random.default_rng(0).random((2, 6, 3))
    for name in ("results_block_similarity", "results_kmeans_analysis"):
        (tmp_path / "m" / name).mkdir(parents=True)
    np.savez(
        tmp_path / "m" / "results_block_similarity" / "block_similarity_data.npz", all_intra=intra, all_inter=inter
    )
    for name, scale in (("means", 1), ("stds", 0.5)):
        held = {
            "spatial_compactness": np.array([6, 4, 2], ">f4") * scale,
            "effective_rank": [np.float64(8 * scale)] * 3,
        }
        np.save(tmp_path / "m" / "results_kmeans_analysis" / f"{name}.npy", held)
    table = layers(open_study(tmp_path)).table
    assert set(table["model"]) == {"m"}
    gap, spread = (table[table["measure"] == name] for name in ("inter − intra", "spatial compactness"))
    assert (gap["high"] - gap["value"]).tolist() == pytest.approx(1.959964 * stats.sem(inter - intra, ddof=0))
    assert spread["low"].tolist() == pytest.approx(np.array([6, 4, 2]) * (1 - 1.959964 / 2), rel=1e-4)


def test_a_pickle_can_ask_for_nothing_but_arrays(tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    np.save(tmp_path / "means.npy", {"effective_rank": Maker()})
    file = reports(tmp_path)["means.npy"]
    assert (file.status, "mkdir" in file.message, (tmp_path / "made").exists()) == ("failed", True, False)
    np.save(tmp_path / "means.npy", {"effective_rank": np.array(["a"], object)})
    assert "other things than numbers" in reports(tmp_path)["means.npy"].message


def test_totals_beside_rows_are_left_out_where_a_selection_asks_too_much(tmp_path):
    write(tmp_path / "old" / "perturbation_results.json", {"normal": block(45, 5, 45, 5)})
    write(tmp_path / "new.jsonl", results([1] * 20 + [0] * 20, category=["a", "b"] * 20, condition="normal"))
    (tmp_path / "evalsight.toml").write_text('version = 1\n[files."new.jsonl"]\nbenchmark = "POPE (totals)"\n')
    study = open_study(tmp_path)
    assert accuracy(study).counts.scored == 140
    assert unpaired(study).table["p"][0] == pytest.approx(stats.fisher_exact([[20, 20], [90, 10]]).pvalue)
    for narrowed in (accuracy(study, by="category"), accuracy(study, where={"category": "a"})):
        assert set(narrowed.table["model"]) == {"new"}
        assert "Left out, as totals do not tell each item's category: old · normal." in narrowed.notes
    with pytest.raises(EvalsightError, match="totals only"):
        accuracy(open_study(tmp_path / "old"), by="category")


@pytest.mark.parametrize(
    ("path", "model"),
    [
        ("LLaVA-1.5-7B/mme_results_qwen/mme_evaluation_results.json", "LLaVA-1.5-7B"),
        ("Qwen-large/results/perturbation_results_qwen.json", "Qwen-large"),
        ("project/perturbation_results_molmo.json", "molmo"),
        ("paper/a/token_drop_results.json", "a"),
    ],
)
def test_the_path_names_the_model(path, model):
    assert model_in(Path("/home/x", path)) == model
