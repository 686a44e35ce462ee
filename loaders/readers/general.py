"""Any file with a row for each item, whose columns have the usual names or are mapped in evalsight.toml."""

import dataclasses
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from ...data.config import Columns, FileSettings
from ...data.errors import EvalsightError
from ..frames import read_frame, reader_of
from ..frames.frame import Frame, Key
from ..plain import item_files
from ..plain.chats import with_plain_texts
from ..plain.held_pictures import with_named_pictures
from ..plain.layout import Layout, column_name, column_named, layout_of
from ..plain.remarks import without_remarks
from ..plain.reshaping import (
    models_by_column,
    sheets_as_models,
    spread_scores,
    stacked_models,
    with_repeats,
)
from ..plain.tabular import tabulate
from ..source import BadFile, Parsed, Source, skipped

_UNSET = FileSettings()


def claim(files: Sequence[Path]) -> Iterable[Source]:
    readable = [path for path in files if reader_of(path)]
    gathered = list(item_files.claim_folders(readable))
    taken = {path for source in gathered for path in source.files}
    return [*gathered, *(Source((path,)) for path in readable if path not in taken)]


def frame_of(path: Path, sheet: str | None) -> Frame:
    """The columns that can be mapped."""
    return with_plain_texts(read_frame(path, sheet))


def read(source: Source, settings: FileSettings = _UNSET) -> Parsed:
    if len(source.files) > 1:
        return item_files.read_folder(source, lambda frame: _parsed(source, with_plain_texts(frame), _UNSET))
    return _parsed(source, frame_of(source.path, settings.sheet), settings)


def _parsed(source: Source, frame: Frame, settings: FileSettings) -> Parsed:
    if not frame.size:
        return skipped(source, "It has no row for each item, so it was taken for a summary or settings.")
    frame = with_named_pictures(frame, mapped=settings.columns.picture is not None)
    pictures = frame.pictures
    try:
        layout = layout_of(frame, settings)
        if models := _models(frame, layout, settings.columns):
            frame = stacked_models(frame, models)
            score = "score" if ("score",) in frame.columns else ""
            settings = replace(settings, columns=replace(settings.columns, score=score, model="model"))
            layout = layout_of(frame, settings)
        for reshape in (without_remarks, with_repeats):
            if (reshaped := reshape(frame, layout)) is not frame:
                frame, layout = reshaped, layout_of(reshaped, settings)
    except EvalsightError as error:
        raise BadFile(source.path, f"evalsight.toml maps a column that this file lacks. {error}") from error
    parsed = tabulate(source.path, *spread_scores(frame, sheets_as_models(frame, layout)))
    return dataclasses.replace(parsed, embedded=pictures if parsed.rows.num_rows else {})


def _models(frame: Frame, layout: Layout, mapped: Columns) -> dict[str, dict[str, Key]]:
    """Each model's columns, where the file has columns for each."""
    if mapped.models:
        return {column_name(key := column_named(frame, name)): {"score": key} for name in mapped.models}
    return models_by_column(frame, layout) if (mapped.score, mapped.reply, mapped.model) == (None, None, None) else {}
