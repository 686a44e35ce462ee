"""What became of every file, as the readers and the assembly report it."""

from collections.abc import Sequence

from ...data.catalog import PICTURES, FileReport
from ...data.wording import count
from ..finding import Listing
from ..parts import Part
from ..source import Report


class Reports:
    def __init__(self, parts: Sequence[Part], listing: Listing) -> None:
        self._listing = listing
        self._by_path = {each.path: each for part in parts for each in part.about.reports}
        self._unused: dict[str, str] = {}

    def warn(self, part: Part, message: str) -> None:
        before = self._by_path[str(part.source)]
        if message not in before.message:
            status = "failed" if before.status == "failed" else "warning"
            self._by_path[before.path] = Report(before.path, status, before.rows, f"{message} {before.message}".strip())

    def skip(self, part: Part, message: str) -> None:
        self._unused[str(part.source)] = message

    def use(self, part: Part) -> None:
        """What one benchmark passed over, another has a use for."""
        self._unused.pop(str(part.source), None)

    def files(self, shown: int, missing: int, embedded: int) -> tuple[FileReport, ...]:
        """Every file, of which one that no reader took has no message yet; then the pictures, summed up."""
        outcomes, unread = dict(self._by_path), Report("", "skipped")
        for path, why in self._unused.items():
            before = outcomes[path]
            outcomes[path] = Report(path, "skipped", before.rows, f"{before.message} {why}".strip())
        files = [
            FileReport(found.name, each.status, each.rows, each.message)
            for path, found in self._listing.files.items()
            for each in [outcomes.get(str(path), unread)]
        ]
        files += [FileReport(name, "failed", None, cause) for name, cause in self._listing.unreadable.items()]
        found, outside = len(self._listing.pictures) + embedded, self._listing.outside
        if found or outside or missing:
            message = f"{count(found, 'picture')} found, of which {shown:,} belong to items."
            if missing:
                message += f" The picture of {count(missing, 'item')} is not under the folders given."
            if outside:
                message += f" {count(outside, 'picture')} behind a link or given singly will not be shown."
            if missing or outside:
                message += " To see them, add their folder as another PATH."
            files.append(FileReport(PICTURES, "loaded" if shown else "skipped", shown, message))
        return tuple(files)
