"""The pages, in the order of the menu."""

from dataclasses import dataclass

from ..data.study import Study
from ..queries import analysis_named
from ..queries.needs import Need


@dataclass(frozen=True)
class Page:
    module: str  # in pages/; also its path in the URL
    title: str
    icon: str
    group: str  # pages of the group "" stand in the menu bar itself
    analyses: tuple[str, ...]  # the page is offered if the data meets the need of any, or if there are none

    @property
    def needs(self) -> list[Need]:
        return [analysis_named(name).needs for name in self.analyses]

    @property
    def lacking(self) -> str:
        return "; or ".join(dict.fromkeys(need.what for need in self.needs))

    def can_show(self, study: Study, benchmark: str) -> bool:
        return not self.analyses or any(benchmark and need.met(study, benchmark) for need in self.needs)


PAGES = (
    Page("overview", "Overview", "leaderboard", "", ("accuracy",)),
    Page("categories", "Categories", "bar_chart", "", ("independence",)),
    Page("browse", "Browse", "photo_library", "", ("accuracy",)),
    Page("files", "Files", "folder_open", "", ()),
)
