"""Command-line flags, made from the declared options."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import TypeVar

from ..data.analyses import ANALYSES, module_of
from ..data.options import options_of, updated
from ..data.result import Result
from ..data.review_log import FILE_NAME
from ..data.selection import Selection
from ..data.study import Study
from ..data.styling import Naming
from ..figures.paper.naming import with_naming
from ..queries import analysis_named
from .terminal import load

T = TypeVar("T")


def add_paths(parser: ArgumentParser, required: bool = True) -> None:
    parser.add_argument("paths", nargs="+" if required else "*", metavar="PATH", help="a file or folder of results")
    parser.add_argument(
        "--reviews", metavar="FILE", help=f"the file of reviews (default: {FILE_NAME} beside the results)"
    )


def add_options(parser: ArgumentParser, kind: type, title: str) -> None:
    """A flag that is not given is None, which leaves the option at its default."""
    group = parser.add_argument_group(title)
    for option in options_of(kind).values():
        about = option.help.replace("%", "%%")
        if option.hint is bool:
            group.add_argument(option.flag, action="store_true", default=None, help=about)
            continue
        about += " (repeatable)" if option.many else f" (default: {option.default})" * (option.default is not None)
        metavar = option.metavar or "|".join(option.choices) or option.name.upper()
        group.add_argument(option.flag, action="append" if option.many else "store", metavar=metavar, help=about)


def add_study(parser: ArgumentParser, style: type) -> None:
    """PATH..., the selection, the names and a style, for a command that is not about one analysis."""
    add_paths(parser)
    for kind, title in ((Selection, "selection"), (Naming, "names, order and colours"), (style, "style")):
        add_options(parser, kind, title)


def add_analysis(parser: ArgumentParser, words: Sequence[str]) -> None:
    """NAME PATH..., the selection, and the options of the analysis that `words` name."""
    parser.add_argument("name", metavar="NAME", help=", ".join(ANALYSES))
    add_paths(parser)
    add_options(parser, Selection, "selection")
    add_options(parser, Naming, "names, order and colours")
    if words and not words[0].startswith("-"):
        module_of(words[0])
    if name := next((word for word in words if word in ANALYSES), None):
        add_options(parser, analysis_named(name).options, f"options of {name}")


def given(kind: type[T], arguments: Namespace) -> T:
    return updated(kind(), vars(arguments))


def named_study(arguments: Namespace) -> Study:
    """The study at the PATHs, with the names, order and colours of the flags."""
    study = load(arguments.paths, reviews=arguments.reviews)
    if (naming := given(Naming, arguments)) != Naming():
        study.restyle(with_naming(study, naming))
    return study


def run_analysis(study: Study, arguments: Namespace) -> Result:
    analysis = analysis_named(arguments.name)
    declared = options_of(Selection) | options_of(analysis.options)
    return analysis(study, **{name: getattr(arguments, name) for name in declared})
