"""OccludeBench. The model is in the file name and the condition in the folder name; a row gives neither."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...finding import head
from ...source import Parsed, Source, skipped
from . import answers, items

_OTHER_FOLDER = re.compile(r"eval_results_.+|stage\d_.+|inpainting_multistep|lexical_metrics|combined_output_.+")
_OTHER_FILE = re.compile(
    r"(crop_eval|(reverse_)?map_eval|identify_highlight|human_prolific|occlusion_prolific)_.+\.json"
    r"|.+_(reflection_shadow|wrong_transparent).*\.json"
)
_OWN_FIELDS = re.compile(rb'"(occluded_correct|followup_response|occluders)"')
_OTHER_FIELDS = re.compile(rb'"(tool_calls|confront_response)"')


def claim(files: Sequence[Path]) -> Iterable[Source]:
    documents = [path for path in files if path.suffix == ".json"]
    tables = [path for path in documents if items.is_annotations(path)]
    runs: dict[tuple[Path, str], list[Path]] = defaultdict(list)
    for path in documents:
        if named := answers.name_of(path):
            runs[path.parent, named[0]].append(path)
    ours = [paths for paths in runs.values() if any(_OWN_FIELDS.search(head(path)) for path in paths)]
    if not tables and not ours:
        return
    others = [path for path in files if path.suffix in (".json", ".csv") and _is_other(path)]
    yield from (Source((path,)) for path in others)
    yield from (Source((path,)) for path in [*tables, *filter(items.is_workbook, files)] if not _is_other(path))
    yield from (Source(answers.in_order(paths)) for paths in ours if not any(map(_is_other, paths)))


def _is_other(path: Path) -> bool:
    return bool(_OTHER_FILE.fullmatch(path.name)) or any(_OTHER_FOLDER.fullmatch(part) for part in path.parts[-4:-1])


def read(source: Source) -> Parsed:
    if _is_other(source.path) or any(_OTHER_FIELDS.search(head(path)) for path in source.files):
        return skipped(source, "An OccludeBench experiment other than the base and unmasked runs, which is not read.")
    if items.is_workbook(source.path):
        return items.read_workbook(source.path)
    return answers.read(source) if answers.name_of(source.path) else items.read_annotations(source.path)
