"""The `evalsight` command."""

import argparse
import gc
import importlib
import os
import sys
from collections.abc import Sequence

from ..data.errors import EvalsightError

# Each is a module in commands/, imported only when it is run.
COMMANDS = {
    "serve": "open the dashboard; with no PATH, on the simulated demo",
    "check": "say what became of every file; exit with 1 if one failed",
    "table": "print an analysis as a table",
    "figure": "draw an analysis as PDF, SVG or PNG",
    "report": "write one HTML file with findings, figures, tables and example items",
    "bundle": "write every figure and table into a folder or a zip",
    "sql": "run a query over the tables",
    "export": "write the tables as a DuckDB file or Parquet",
    "demo": "write the simulated study into a folder",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="evalsight",
        description="Explore the per-item results of vision-language models.",
        epilog="commands:\n" + "".join(f"  {name:8}{about}\n" for name, about in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="`evalsight COMMAND --help` says more")
    name = parser.parse_args(words[:1] or ["--help"]).command
    # Our matrices are small, and the idle threads of OpenBLAS spin on the cores that DuckDB and the browser need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.disable()  # what libraries make as they are imported is no garbage, now or at exit
    command = importlib.import_module(f".commands.{name}", __package__)
    if argv is None:
        gc.freeze()
    gc.enable()
    parser = argparse.ArgumentParser(
        prog=f"evalsight {name}",
        description=command.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    try:
        command.arguments(parser, words[1:])
        return command.run(parser.parse_intermixed_args(words[1:]))
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (EvalsightError, OSError) as error:
        print(f"evalsight: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
