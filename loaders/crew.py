"""Other processes that share a long load, since threads cannot share what Python itself does.

They only fill the cache. The loading process reads every part from there, and parses whatever it does not find, so
no result depends on them.
"""

import contextlib
import gc
import os
import pickle
import queue
import sys
from collections.abc import Callable, Iterator

from ..data.processes import Process, started, stop


@contextlib.contextmanager
def rare_collections() -> Iterator[None]:
    """A decoded file is millions of objects and no cycles. Looking for those would take as long as decoding."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class Crew:
    """Each process starts with its first job."""

    def __init__(self, size: int) -> None:
        self._started: list[Process] = []
        self._idle: queue.SimpleQueue[Process | None] = queue.SimpleQueue()
        for _ in range(size):
            self._idle.put(None)

    def offer(self, job: Callable[[], object]) -> None:
        """Wait while an idle process does the job. If none is idle, or it fails, the job is left undone."""
        with contextlib.suppress(queue.Empty, OSError):
            process = self._idle.get_nowait() or self._start()
            assert process.stdin and process.stdout
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            if process.stdout.read(1):
                self._idle.put(process)

    def close(self) -> None:
        for process in self._started:
            stop(process)

    def _start(self) -> Process:
        process = started("-m", __name__)
        self._started.append(process)
        return process


if __name__ == "__main__":
    with rare_collections(), contextlib.suppress(EOFError):
        while True:
            pickle.load(sys.stdin.buffer)()
            os.write(sys.stdout.fileno(), b".")
