"""vl-convert, in processes of its own.

It holds Python's lock for the whole of each call. In this process it would draw one figure at a time, and every tab of
the dashboard would wait.
"""

import atexit
import contextlib
import os
import pickle
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ...data.errors import EvalsightError
from ...data.processes import Process, cores, started, stop

_MOST_AT_ONCE = 4
_idle: list[Process] = []


def convert(function: str, *arguments: Any, **options: Any) -> Any:
    """Call that function of vl_convert."""
    from .faces import font_folder  # the other processes import this module, and have no use for the cache

    process = _take()
    assert process.stdin and process.stdout
    try:
        pickle.dump((str(font_folder()), function, arguments, options), process.stdin)
        process.stdin.flush()
        answer = pickle.load(process.stdout)
    except BaseException as error:
        stop(process)
        if isinstance(error, EOFError | BrokenPipeError | pickle.UnpicklingError):
            raise EvalsightError("The process that draws figures ended. It may have run out of memory.") from error
        raise
    _idle.append(process)
    if isinstance(answer, Exception):
        raise answer
    return answer


def warm_up() -> None:
    """A process takes half a second to start, which it can spend while results are read."""
    _idle.append(_take())


@contextlib.contextmanager
def drawing_threads() -> Iterator[ThreadPoolExecutor]:
    """For many figures at once. Each thread keeps a process busy."""
    pool = ThreadPoolExecutor(min(cores(), _MOST_AT_ONCE))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
        _stop_idle(keep=1)


def _take() -> Process:
    with contextlib.suppress(IndexError):
        while (process := _idle.pop()).poll() is not None:
            stop(process)
        return process
    return started("-m", __name__)


@atexit.register
def _stop_idle(keep: int = 0) -> None:
    with contextlib.suppress(IndexError):
        while len(_idle) > keep:
            stop(_idle.pop(0))


def _serve() -> None:
    """Until the input closes, as it does when the parent is killed."""
    import vl_convert

    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Vega prints its warnings
    vl_convert.vega_to_svg(vl_convert.vegalite_to_vega({"mark": "point"}))
    registered = None
    while True:
        fonts, function, arguments, options = pickle.load(sys.stdin.buffer)
        try:
            if fonts != registered:
                vl_convert.register_font_directory(registered := fonts)
            answer = getattr(vl_convert, function)(*arguments, **options)
        except ValueError as error:
            answer = error
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
