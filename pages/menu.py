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
    every_condition: bool = False  # with none chosen it shows them all, where other pages show the baselines

    @property
    def needs(self) -> list[Need]:
        return [analysis_named(name).needs for name in self.analyses]

    @property
    def lacking(self) -> str:
        return "; or ".join(dict.fromkeys(need.what for need in self.needs))

    def can_show(self, study: Study, benchmark: str) -> bool:
        return not self.analyses or any(benchmark and need.met(study, benchmark) for need in self.needs)


_GROUNDING = ("degradation", "no-image", "yes-no", "mme", "amber", "margins", "target-rank", "layers", "unpaired")
PAGES = (
    Page("overview", "Overview", "leaderboard", "", ("accuracy",)),
    Page("categories", "Categories", "bar_chart", "", ("independence",)),
    Page("compare", "Compare", "compare_arrows", "", ("compare",)),
    Page("browse", "Browse", "photo_library", "", ("accuracy",)),
    Page("humans", "Humans", "groups", "Explain", ("humans",)),
    Page("length", "Length", "straighten", "Explain", ("length",)),
    Page("conditions", "Conditions", "tune", "Explain", ("conditions",), every_condition=True),
    Page("diagnosis", "Diagnosis", "troubleshoot", "Explain", ("stages", "tools"), every_condition=True),
    Page("properties", "Item properties", "category", "Explain", ("properties",)),
    Page("grounding", "Grounding", "visibility", "Explain", _GROUNDING, every_condition=True),
    Page("episodes", "Episodes", "route", "Explain", ("episodes",)),
    Page("judges", "Judges", "gavel", "Check", ("judges",)),
    Page("suspects", "Suspect items", "flag", "Check", ("suspects",)),
    Page("audit", "Judge audit", "fact_check", "Check", ("audit",)),
    Page("files", "Files", "folder_open", "Data", ()),
    Page("sql", "SQL", "database", "Data", ("accuracy",)),
    Page("publish", "Publish", "description", "Data", ("accuracy",)),
)
