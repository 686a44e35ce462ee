"""Simulated result files of any size. Each study is written once, into the temporary folder."""

import json
import random
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from PIL import Image

Record = dict[str, Any]
ITEMS = 50_000


def kept(name: str, write: Callable[[Path], object]) -> Path:
    folder = Path(tempfile.gettempdir()) / "evalsight-benchmarks" / name
    if not (folder / ".complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        write(folder)
        (folder / ".complete").touch()
    return folder


class Invented:
    """Items of varied difficulty, and replies of about 100 words."""

    def __init__(self, items: int) -> None:
        self.chance = chance = random.Random(0)
        words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 7))) for _ in range(5000)]
        self._halves = [" ".join(chance.choices(words, k=chance.randint(20, 80))) for _ in range(20_000)]
        self.ease = [chance.betavariate(2, 2) for _ in range(items)]

    def reply(self) -> str:
        return f"{self.chance.choice(self._halves)}. {self.chance.choice(self._halves)}."

    def item(self, item: int) -> Record:
        return {"id": f"q{item}", "category": f"category {item % 12}", "level": item % 5 + 1}

    def right(self, item: int, skill: float) -> bool:
        return self.chance.random() < self.ease[item] * skill

    def responses(self, skill: float) -> Iterator[Record]:
        for item in range(len(self.ease)):
            yield self.item(item) | {"response": self.reply(), "correct": self.right(item, skill)}


def write_lines(path: Path, records: Iterable[Record]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


def plain(runs: int = 20, items: int = ITEMS) -> Path:
    """A JSONL file for each run."""

    def write(folder: Path) -> None:
        invented = Invented(items)
        for run in range(runs):
            write_lines(folder / f"simulated-{run:03}.jsonl", invented.responses(0.7 + 0.4 * run / runs))

    return kept(f"plain-{runs}-{items}", write)


def varied(models: int = 15, items: int = ITEMS) -> Path:
    """Five runs more than models, with two judges, people, degraded pictures and a probe: data for most pages."""

    def write(folder: Path) -> None:
        invented = Invented(items)
        chance, others = invented.chance, {"blur=1": 0.6, "blur=2": 0.5, "no_image": 0.3, "seeing": 1.2}

        def judged(skill: float, **names: str) -> Iterator[Record]:
            for record in invented.responses(skill):
                verdicts = {f"judge-{name}": record["correct"] != (chance.random() < 0.04) for name in "ab"}
                yield {"id": record["id"], "response": record["response"], "correct": verdicts} | names

        def people() -> Iterator[Record]:
            for answer in range(items):
                rater, item = answer % 5 + answer // 1000 * 5, answer // 5
                given = {"id": f"q{item}", "rater": f"simulated-{rater}", "order": item % 200 + 1}
                yield given | {"response": "a guess", "correct": invented.right(item, 1.3)}

        asked = (
            invented.item(item) | {"question": f"What is thing {item}?", "reference": f"kind {item % 40}"}
            for item in range(items)
        )
        write_lines(folder / "items.jsonl", (each | {"area": round(chance.random(), 4)} for each in asked))
        for model in range(models):
            name = f"simulated-{model:03}"
            write_lines(folder / f"{name}.jsonl", judged(0.7 + 0.4 * model / models, model=name, condition="base"))
        for condition, skill in others.items():
            write_lines(folder / f"{condition}.jsonl", judged(skill, model="simulated-000", condition=condition))
        write_lines(folder / "people.jsonl", people())
        (folder / "evalsight.toml").write_text('version = 1\nsimulated = true\n[conditions.seeing]\nrole = "probe"\n')

    return kept(f"varied-{models}-{items}", write)


def episodes(runs: int = 20, items: int = ITEMS) -> Path:
    """Score sheets of agents' episodes."""

    def write(folder: Path) -> None:
        invented = Invented(items)

        def sheet(skill: float) -> Iterator[Record]:
            for item in range(items):
                done, share = invented.right(item, skill), round(invented.chance.random(), 2)
                scores = {"SR": int(done), "SSR": 1 if done else share, "SPL": done * share, "EIR": share}
                yield invented.item(item) | {"device": str(item // 120)} | scores

        for run in range(runs):
            write_lines(folder / f"result_simulated-{run:03}.jsonl", sheet(0.7 + 0.4 * run / runs))

    return kept(f"episodes-{runs}-{items}", write)


def pictured(items: int = 100_000) -> Path:
    """Two runs, and a picture for each item."""

    def write(folder: Path) -> None:
        invented = Invented(items)
        (folder / "images").mkdir()
        for item in range(items):
            Image.new("RGB", (64, 48), f"#{item * 151:06x}").save(folder / "images" / f"q{item}.png")
        for run in range(2):
            records = (each | {"image": f"images/{each['id']}.png"} for each in invented.responses(0.8 + run / 10))
            write_lines(folder / f"simulated-{run}.jsonl", records)

    return kept(f"pictured-{items}", write)


def scattered(models: int = 50, benchmarks: int = 100, items: int = 20) -> Path:
    """A small file for each model and benchmark."""

    def write(folder: Path) -> None:
        invented = Invented(items)
        for benchmark in (f"task-{number:03}" for number in range(benchmarks)):
            (folder / benchmark).mkdir()
            for model in range(models):
                records = (each | {"benchmark": benchmark} for each in invented.responses(0.9))
                write_lines(folder / benchmark / f"simulated-{model:03}.jsonl", records)

    return kept(f"scattered-{models}-{benchmarks}-{items}", write)
