"""The study that all browser tabs share, loaded in the background."""

from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from threading import Thread

from ..data.demo import write_demo
from ..data.study import Study
from ..loaders import open_study
from ..loaders.cache import Cache, cache_folder, publish


class LiveStudy:
    def __init__(self, paths: Sequence[str]) -> None:
        self.progress = (0.0, "Looking for results")
        self.study: Future[Study] = Future()
        Thread(target=self._load, args=[paths], daemon=True).start()

    def _load(self, paths: Sequence[str]) -> None:
        try:
            self.study.set_result(open_study(*paths or [self._demo()], progress=self._report))
        except Exception as error:
            self.study.set_exception(error)

    def _report(self, share: float, name: str) -> None:
        self.progress = (share, f"Reading {name}" if share < 1 else "Putting the study together")

    def _demo(self) -> Path:
        folder = Cache(cache_folder()).folder / "demo" / "simulated"
        if not folder.is_dir():
            self.progress = (0.0, "Drawing the simulated study; this happens once")
            publish(folder, write_demo)
        return folder
