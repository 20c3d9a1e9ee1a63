import json
from argparse import ArgumentParser, ArgumentTypeError
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from memories.evaluation.scoring import Scores, evaluate
from memories.evaluation.scratch import scratch_organization
from memories.evaluation.sets import SAMPLE, read_sets
from memories.inputs import NamespaceChange
from memoryhub.management.base import DatabaseCommand

#: Each threshold's option, and the score that it bounds.
THRESHOLDS = {
    "min_hit": "hit",
    "min_recall": "recall",
    "max_pollution": "pollution",
    "min_off_topic": "off_topic_empty",
}


class Command(DatabaseCommand):
    help = "Score recall on labelled sets, and fail under a threshold. Stores nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "paths",
            nargs="*",
            type=Path,
            default=[SAMPLE],
            metavar="PATH",
            help="a folder of sets, or one set's file or stem. Default: the built-in sample",
        )
        parser.add_argument("-k", "--top-k", type=int, default=5, help="default: %(default)s")
        for option in THRESHOLDS:
            parser.add_argument(f"--{option.replace('_', '-')}", type=_percent, metavar="PERCENT")
        parser.add_argument(
            "--policy", type=json.loads, default={}, help="settings to try, as JSON"
        )
        parser.add_argument("--json", action="store_true", dest="as_json", help="print JSON")

    def handle(self, *args: Any, paths: list[Path], top_k: int, **options: Any) -> None:
        policy = NamespaceChange.parse({"policy": options["policy"]}).policy
        scored = []
        for labelled in [found for path in paths for found in read_sets(path)]:
            with scratch_organization(policy) as service:
                scored.append((labelled.name, evaluate(labelled, service, top_k)))

        if options["as_json"]:
            self.stdout.write(json.dumps([{"set": name, **asdict(s)} for name, s in scored]))
        else:
            self.stdout.write(_table(scored, top_k))
        if misses := [f"{name}: {m}" for name, scores in scored for m in _misses(scores, options)]:
            raise CommandError("; ".join(misses))


def _table(scored: list[tuple[str, Scores]], top_k: int) -> str:
    rows = [["set", "questions", f"hit@{top_k}", f"recall@{top_k}", "pollution", "off-topic empty"]]
    for name, scores in scored:
        count, *shares = asdict(scores).values()
        rows.append([name, str(count), *("-" if s is None else f"{s:.1f}%" for s in shares)])
    width = max(len(row[0]) for row in rows)
    return "\n".join(row[0].ljust(width) + "".join(f"{c:>17}" for c in row[1:]) for row in rows)


def _misses(scores: Scores, options: dict[str, Any]) -> list[str]:
    misses = []
    for option, name in THRESHOLDS.items():
        if (bound := options[option]) is None:
            continue
        is_ceiling = option.startswith("max")
        if (value := getattr(scores, name)) is None:
            misses.append("there is no off-topic.txt beside it")
        elif value > bound if is_ceiling else value < bound:
            misses.append(f"{name} is {value:.1f}%, {'over' if is_ceiling else 'under'} {bound:g}%")
    return misses


def _percent(text: str) -> float:
    value = float(text.removesuffix("%"))
    # As a percentage, 0.8 would be a gate that nothing can fail.
    if not 0 <= value <= 100 or (0 < value < 1 and not text.endswith("%")):
        raise ArgumentTypeError("is a percentage: write 80 for 0.8, or 0.5% for half a percent")
    return value
