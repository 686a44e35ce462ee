"""What the simulated study of visual evidence keeps as totals: AMBER's scores, arrays by layer, and counts."""

import random
from pathlib import Path

import numpy as np

from ..config import FILE_NAME
from .files import write_json
from .grounding import DEGRADED, FOLDER, MODELS

_LAYERS, _PICTURES, _SIDE = 25, 40, 4
_SETTINGS = f"""version = 1

[files."amber"]
benchmark = "{FOLDER}"

[files."encoder"]
benchmark = "{FOLDER}"
condition = "original"

[files."counts"]
benchmark = "{FOLDER} (totals)"
"""


def write(folder: Path) -> None:
    root = folder / FOLDER
    for number, (model, (sight, trust, _, _)) in enumerate(MODELS.items()):
        rng = random.Random(model)
        for condition in (name for name in DEGRADED if not name.startswith(("noise", "drop"))):
            splits = [_amber(rng, sight, trust, DEGRADED[condition]) for _ in range(5)]
            stats = {"model": model, "condition": condition, "samples_per_split": 200, "statistics": {}}
            write_json(root / "amber" / model / f"{condition}_split_stats.json", stats | {"split_metrics": splits})
        kept = {
            name.replace("_0", "_p0"): left for name, left in DEGRADED.items() if not name.startswith(("blur", "drop"))
        }
        counts = {"normal" if name == "original" else name: _counts(rng, sight, left) for name, left in kept.items()}
        write_json(root / "counts" / model / "perturbation_results.json", counts)
        _layers(root / "encoder" / model, np.random.default_rng(number), 6 + 2 * number)
    (root / FILE_NAME).write_text(_SETTINGS, encoding="utf-8")


def _amber(rng: random.Random, sight: float, trust: float, left: float) -> dict[str, float]:
    made_up = 4 + 3 * trust + 40 * trust * (1 - left) ** 4
    means = {"CHAIR": made_up, "Cover": 6 + (30 + 4 * sight) * left**0.4, "Hal": 22 + 1.1 * made_up, "Cog": made_up / 5}
    return {name: round(mean * rng.gauss(1, 0.06), 1) for name, mean in means.items()}


def _counts(rng: random.Random, sight: float, left: float) -> dict[str, float]:
    right = 0.52 + (0.28 + 0.04 * sight) * left**0.7
    tp, tn = (sum(rng.random() < right + lean * (1 - left) for _ in range(150)) for lean in (-0.25, 0.25))
    return {"n": 300, "n_pos": 150, "neg_acc": tn / 150, "tp": tp, "tn": tn, "fp": 150 - tn, "fn": 150 - tp}


def _layers(folder: Path, rng: np.random.Generator, sharpest: int) -> None:
    folder.mkdir(parents=True)
    layer = np.arange(_LAYERS)
    local, mixed = np.exp(-(((layer - sharpest) / 5) ** 2)), (layer / _LAYERS) ** 2
    intra, inter = 0.36 + 0.16 * local + 0.1 * mixed, 0.62 - 0.17 * local + 0.32 * mixed
    rows, columns = np.divmod(np.arange(_SIDE**2), _SIDE)
    apart = np.hypot(rows[:, None] - rows, columns[:, None] - columns)
    np.savez(
        folder / "block_similarity_data.npz",
        all_intra=intra + rng.normal(0, 0.05, (_PICTURES, _LAYERS)),
        all_inter=inter + rng.normal(0, 0.07, (_PICTURES, _LAYERS)),
        avg_block_matrices=(1 - (1 - inter)[:, None, None] * np.sqrt(apart / 2.1)).astype(np.float16),
    )
    means = {
        "spatial_compactness": 78 - 46 * local,
        "effective_rank": 30 + 95 / (1 + np.exp((layer - sharpest - 7) / 1.5)),
    }
    for name, scale in (("means", 1), ("stds", 0.025)):
        np.save(folder / f"{name}.npy", np.array({key: scale * values for key, values in means.items()}))
