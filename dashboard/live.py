"""The study that all browser tabs share. It is loaded in the background, and again whenever its files change."""

import logging
import os
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from ..data.demo import write_demo
from ..data.errors import EvalsightError
from ..data.selection import Selection
from ..data.study import Study
from ..loaders import uploads
from ..loaders.cache import Cache, cache_folder, publish
from ..loaders.finding import absolute
from ..loaders.loading import Survey, load, survey
from ..queries.outcomes import outcomes

_SHORTEST_REST = 1.0  # seconds between two looks at the files
_REST_AFTER_SURVEY, _REST_AFTER_LOAD = 20, 3  # times as long as each took, so that watching never slows the pages


class LiveStudy:
    def __init__(self, paths: Sequence[str], reviews: str | None = None) -> None:
        self.progress = (0.0, "Looking for results")
        self.tried = threading.Event()  # set once there is a study or a problem
        self.opened: tuple[Study, Survey] | None = None  # the last that loaded
        self.problem = ""  # why the files, as they are now, do not load
        self.generation = 0  # grows whenever either of the two changes
        self._paths = [Path(path) for path in paths]  # none, for the demo
        self._reviews = Path(reviews) if reviews else None
        self._lock = threading.RLock()
        self._wanted = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def keep_watching(self) -> None:
        """Open tabs call this. With none open, the files are left alone."""
        self._wanted.set()

    def _watch(self) -> None:
        while True:
            time.sleep(self.refresh())
            self._wanted.wait()
            self._wanted.clear()

    def refresh(self) -> float:
        """Load again if anything has changed. Gives the seconds to rest before the next time."""
        with self._lock:
            before, rest = (self.opened, self.problem), _SHORTEST_REST
            try:
                rest, self.problem = max(rest, self._update()), ""
            except (EvalsightError, OSError) as error:
                self.problem = str(error)
            except Exception as error:
                problem, rest = f"A fault in evalsight: {error!r}", 30.0
                if problem != self.problem:
                    logging.getLogger("evalsight").exception("Loading failed.")
                self.problem = problem
            self.generation += before != (self.opened, self.problem)
            self.tried.set()
            return rest

    def _update(self) -> float:
        start = time.monotonic()
        found = survey(self._paths or [self._demo()])
        surveyed = time.monotonic()
        if self.opened is None:
            self.opened = self._load(found), found
            return 0
        old, known = self.opened
        if _is_outdated(old, known, found):
            new = self._load(found)
            # Names and colours that were changed but not saved stay, unless the file's own have changed.
            if found.paths[0] == known.paths[0] and new.config.display == known.settings.config.display:
                new.restyle(old.own_display)
            self.opened = new, found
        return _REST_AFTER_SURVEY * (surveyed - start) + _REST_AFTER_LOAD * (time.monotonic() - surveyed)

    def _load(self, found: Survey) -> Study:
        study = load(found, self._report, self._reviews)
        outcomes(study, Selection(apply_reviews="none"))
        return study

    def upload(self, files: Sequence[uploads.Upload]) -> uploads.Stored:
        """Into the first folder that is open. Real results never join simulated ones: they open in their place."""
        with self._lock:
            simulated = not self._paths or (self.opened is not None and self.opened[0].config.simulated)
            folders = [] if simulated else [absolute(path) for path in self._paths if path.is_dir()]
            beside = next(filter(None, map(_uploads_in, folders)), None)
            folder = beside or uploads.new_folder()
            stored = uploads.store(files, folder)
            if beside is None:
                self._paths = [*([] if simulated else self._paths), folder]
            self.refresh()
            return stored

    def _report(self, share: float, name: str) -> None:
        self.progress = (share, f"Reading {name}" if share < 1 else "Putting the study together")

    def _demo(self) -> Path:
        folder = Cache(cache_folder()).folder / "demo" / "simulated"
        if not folder.is_dir():
            self.progress = (0.0, "Drawing the simulated study; this happens once")
            publish(folder, write_demo)
        return folder


def _is_outdated(study: Study, known: Survey, found: Survey) -> bool:
    changed = (found.paths, found.version, found.settings.config) != (known.paths, known.version, known.settings.config)
    unread_reviews = not study.reviews.named and not set(found.review_files) <= set(study.reviews.files)
    return changed or unread_reviews or not all(map(os.path.exists, study.catalog.replies.paths))


def _uploads_in(folder: Path) -> Path | None:
    place = folder if folder.name == uploads.FOLDER else folder / uploads.FOLDER
    usable = not place.is_symlink() and not place.is_file() and os.access(place.parent, os.W_OK)
    return place if usable else None
