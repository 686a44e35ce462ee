"""What the name and place of a VLMEvalKit file say: MODEL/T<date>_G<commit>/MODEL_DATASET[_SUFFIX].xlsx."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from ...finding import head

SUFFIXES = (".xlsx", ".tsv", ".csv", ".json")

_DATED = re.compile(r"T(\d{4})(\d\d)(\d\d)(_G\w*|[-_]?\d{6}.*)?")
_JUDGE = r"openai|gpt|chatgpt|o[134](?![a-z\d])|qwen|deepseek|gemini|claude|llama|glm|internlm|exact_matching"
_SUFFIX = re.compile(
    rf"_((?:{_JUDGE}).*|(?:auxmatch|cotpost|results?|acc|score|rating|extract|detail(?:ed)?|judged?|eval|metrics)(?:_.*)?)$",
    re.I,
)
# Away from its folder, only a data set's name shows where the model's ends.
_DATASET = re.compile(
    r"_(?=MMBench|CCBench|MME\b|MME_|MMMU|MMStar|MMVet|MMVP|MMT-Bench|SEEDBench|ScienceQA|AI2D|Math(Vista|Vision|Verse)"
    r"|LogicVista|POPE|HallusionBench|AMBER|RealWorldQA|BLINK|OCRBench|(Text|Doc|Info|OCR)VQA|ChartQA|GQA|WeMath)"
)
_BASE64 = re.compile(rb"""[\t'"](/9j/|iVBORw0K|R0lGOD|UklGR|Qk[\w+/]{60})""")


@dataclass(frozen=True)
class Name:
    model: str
    dataset: str
    suffix: str  # "" for the predictions alone
    date: str | None  # of its folder, where VLMEvalKit named that

    @property
    def judge(self) -> str:
        """What a judged file and its summary have in common."""
        return re.sub(r"(^|_)(detailed_)?(results?|acc|score|rating|auxmatch|eval)$|^cotpost_?(acc$)?", "", self.suffix)

    def of_twin(self, path: Path) -> "Name":
        """The name of another file of this model and data set, whatever its judge is called."""
        return replace(self, suffix=path.stem[len(f"{self.model}_{self.dataset}_") :])


def name_of(path: Path) -> Name | None:
    dated = _DATED.fullmatch(path.parent.name)
    model = (path.parent.parent if dated else path.parent).name
    if not path.stem.startswith(f"{model}_"):
        if not (dataset := _DATASET.search(path.stem)):
            return None
        model = path.stem[: dataset.start()]
    rest = path.stem[len(model) + 1 :]
    suffix = _SUFFIX.search(rest)
    date = "-".join(dated.groups()[:3]) if dated else None
    return Name(model, rest[: suffix.start()], suffix[1], date) if suffix else Name(model, rest, "", date)


def embeds_pictures(path: Path) -> bool:
    if path.suffix.lower() != ".tsv":
        return False
    header, _, rows = head(path).partition(b"\n")
    return {b"index", b"image"} <= set(re.findall(rb"[\w-]+", header)) and bool(_BASE64.search(rows))
