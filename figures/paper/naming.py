"""Between a study's Display and the flags that give it, so that a command rebuilds a figure with unsaved names."""

import msgspec

from ...data.config import config_path, read_config
from ...data.display import Display
from ...data.errors import EvalsightError
from ...data.study import Study
from ...data.styling import Naming
from ...queries.grouping import split_pair


def nameable(study: Study) -> dict[str, list[str]]:
    """What can be renamed, by kind, as named in the files."""
    kinds = {
        "Models": [run.model for run in study.runs],
        "Conditions": [run.condition for run in study.runs],
        "Benchmarks": list(study.benchmarks),
    }
    for facet in study.catalog.facets:
        kinds.setdefault(f"Values of {facet.name}", []).extend(facet.values)
    kinds["Facets"] = [facet.name for facet in study.catalog.facets]
    return {kind: list(dict.fromkeys(names)) for kind, names in kinds.items() if names}


def distinct_display(study: Study) -> Display:
    return study.display.apart(nameable(study).values()) if study.display.names else study.display


def saved_display(study: Study) -> Display:
    return read_config(config_path(study.paths)).display


def with_naming(study: Study, naming: Naming) -> Display:
    base = Display() if naming.no_display else study.own_display
    known = [name for names in nameable(study).values() for name in names]

    def pairs(given: tuple[str, ...]) -> dict[str, str]:
        # Merged groups and bins have names that no file holds.
        return dict(split_pair(pair, [*known, pair.partition("=")[0]], "name") for pair in given)

    changed = {
        "names": base.names | pairs(naming.rename),
        "order": list(dict.fromkeys([*naming.place, *base.order])),
        "colours": base.colours | pairs(naming.colour),
    }
    try:
        return msgspec.convert(changed, Display)
    except msgspec.ValidationError as error:
        raise EvalsightError(str(error)) from error


def naming_of(study: Study) -> Naming:
    """The flags that turn what is saved into what is shown."""
    shown, saved = study.own_display, saved_display(study)
    if shown == saved:
        return Naming()
    rename, colour = (tuple(f"{key}={value}" for key, value in each.items()) for each in (shown.names, shown.colours))
    return Naming(rename, tuple(shown.order), colour, no_display=saved != Display())
