"""The geometry of a vision encoder's tokens, layer by layer: block similarity, compactness and effective rank."""

import math
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ....data.totals import BLOCKS, COMPACTNESS, EFFECTIVE_RANK, GAP, INTER, INTRA, Series, Totals
from ....data.wording import count, listing
from ...finding import head
from ...source import BadFile, Parsed, Report, RunInfo, Source, report
from .pickled import pickled_arrays
from .sniffing import Heads, model_in

_PICKLED = {"spatial_compactness": COMPACTNESS, "effective_rank": EFFECTIVE_RANK}
_MOST_BYTES = 256 << 20
_MOST_LAYERS, _MOST_BLOCKS = 512, 64


def claim(heads: Heads) -> Iterator[Sequence[Path]]:
    for path in heads.text:
        if path.suffix.lower() == ".npz" and (b"all_intra.npy" in head(path) or "block_similarity" in path.stem):
            yield (path,)
        elif (
            path.suffix.lower() == ".npy"
            and "means" in path.stem
            and any(key.encode() in head(path) for key in _PICKLED)
        ):
            errors = path.with_name(path.name.replace("means", "stds"))
            yield (path, errors) if errors in heads.text else (path,)


def read(source: Source) -> Parsed:
    series = _similarities(source.path) if source.path.suffix.lower() == ".npz" else _pickled(source)
    for each in series:
        if not each.values or not np.isfinite([*each.values, *each.errors]).all():
            raise BadFile(source.path, f"Its {each.name} is empty, or holds values that are no numbers.")
    model = model_in(source.path)
    run = RunInfo(model, benchmark="vision encoder", totals=Totals(series=tuple(series)))
    held = f"{listing(each.name for each in series)} of {count(len(series[0].values), 'layer')}"
    reports = [report(source.path, None, f"The {held}. It names no model, so its path does: {model}.")]
    reports += [
        Report(str(path), "loaded", message=f"Standard errors for {source.path.name}.") for path in source.files[1:]
    ]
    return Parsed(reports, [run])


def _pickled(source: Source) -> list[Series]:
    """stds.npy holds standard errors, despite its name."""
    means, *others = (pickled_arrays(path, tuple(_PICKLED)) for path in source.files)
    errors = others[0] if others else {}
    if not means or any(len(errors.get(key, values)) != len(values) for key, values in means.items()):
        raise BadFile(source.path, f"It needs {listing(_PICKLED)}, with as many layers as the standard errors have.")
    return [
        Series(_PICKLED[key], _floats(values), _floats(errors.get(key, np.array([])))) for key, values in means.items()
    ]


def _floats(values: np.ndarray) -> tuple[float, ...]:
    return tuple(values.ravel().tolist())


def _similarities(path: Path) -> list[Series]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise BadFile(path, "It unpacks to more than 256 MiB, the limit for arrays by layer.")
        with np.load(path, allow_pickle=False) as arrays:
            intra, inter = (arrays[name].astype(float) for name in ("all_intra", "all_inter"))
            blocks = arrays["avg_block_matrices"].astype(float) if "avg_block_matrices" in arrays else None
    except (zipfile.BadZipFile, ValueError, KeyError, EOFError) as error:
        raise BadFile(path, f"It needs the numeric arrays all_intra and all_inter: {error}.") from error
    if intra.ndim != 2 or intra.shape != inter.shape or not intra.size or intra.shape[1] > _MOST_LAYERS:
        raise BadFile(
            path, f"all_intra and all_inter must both be pictures by layers, of at most {_MOST_LAYERS} layers."
        )
    n, layers = intra.shape
    series = [
        Series(name, _floats(values.mean(axis=0)), _floats(values.std(axis=0) / math.sqrt(n)) if n > 1 else (), n)
        for name, values in ((INTRA, intra), (INTER, inter), (GAP, inter - intra))
    ]
    if blocks is None:
        return series
    if blocks.ndim != 3 or len(blocks) != layers or not blocks.shape[1] == blocks.shape[2] <= _MOST_BLOCKS:
        raise BadFile(path, f"avg_block_matrices must hold a square for each layer, of at most {_MOST_BLOCKS} blocks.")
    return [*series, Series(BLOCKS, _floats(blocks), n=n)]
