"""python -m training.tune: what each threshold would give on the text in tuning/."""

from argparse import ArgumentParser
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from memories.language.clauses import clause_spans
from memories.providers import local_model, reader_model
from memories.providers.reader_format import WORTH_KEEPING, ClauseKind, PairLabel
from memories.providers.reader_model import ReaderModel
from memories.understanding.thresholds import NEIGHBOURS
from training.corpus import Corpus, MarkedTurn, steps

LEVELS = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97)
REPLACING = [PairLabel.REPLACES, PairLabel.REPLACES_PART]


def report(name: str, chances: Iterable[float]) -> None:
    """The percentage of the chances that reach each level."""
    found = np.array(list(chances))
    shares = "".join(f"{100 * np.mean(found >= level):6.1f}" for level in LEVELS)
    print(f"{name:<44}{len(found):>5}{shares}", flush=True)


def sorting(model: ReaderModel, corpus: Corpus) -> None:
    def chance(
        turn: MarkedTurn, kinds: list[ClauseKind], start: int = 0, end: int = 10**9
    ) -> float:
        read = zip(
            clause_spans(turn.text), sort(turn.text, turn.question, turn.fiction), strict=True
        )
        return max((c.kinds[kinds].sum() for (a, b), c in read if a < end and b > start), default=0)

    @cache
    def sort(text: str, question: str, fiction: str) -> list[reader_model.ClauseChances]:
        return model.sort([text[a:b] for a, b in clause_spans(text)], question, fiction)

    turns = [turn for history in corpus.histories for turn in history if not turn.is_note]
    marks = [(turn, mark) for turn in turns for mark in turn.marks]
    for name, kinds, marked in (
        ("keep: statements", WORTH_KEEPING, WORTH_KEEPING),
        ("keep: asides", WORTH_KEEPING, [ClauseKind.ASIDE]),
        ("forget: requests", [ClauseKind.FORGET], [ClauseKind.FORGET]),
    ):
        report(name, (chance(t, kinds, m.start, m.end) for t, m in marks if m.kind in marked))
    report("keep: turns with nothing", (chance(t, WORTH_KEEPING) for t in turns if not t.marks))
    others = [turn for turn in turns if all(m.kind != ClauseKind.FORGET for m in turn.marks)]
    report("forget: other turns", (chance(turn, [ClauseKind.FORGET]) for turn in others))
    pairs = [pair for group in corpus.groups for pair in group]
    for name, texts in (
        ("first statements", {pair.earlier for pair in pairs}),
        ("changes", [pair.later for pair in pairs if pair.label in REPLACING]),
        ("near misses", [pair.later for pair in pairs if pair.label == PairLabel.COMPATIBLE]),
    ):
        report(f"keep: {name}", (chance(MarkedTurn(text, []), WORTH_KEEPING) for text in texts))


def comparing(model: ReaderModel, corpus: Corpus, embed: Callable[[str], np.ndarray]) -> None:
    @cache
    def chances(earlier: str, later: str) -> np.ndarray:
        return model.compare(earlier, later).labels

    pairs = [pair for group in corpus.groups for pair in group]
    for name, labels in (
        ("replace", REPLACING),
        ("repeat", [PairLabel.REPEATS]),
        ("take back", [PairLabel.TAKES_BACK]),
    ):
        for truth in PairLabel:
            if truth in labels or truth <= PairLabel.REPEATS:
                theirs = (chances(*pair[:2])[labels].sum() for pair in pairs if pair.label == truth)
                report(f"{name}: pairs labelled {truth.name.lower()}", theirs)

    alarms, merges, caught = [], [], []
    for step in (
        step for history in corpus.histories for step in steps(history) if not step.forgets
    ):
        earlier = sorted(
            [*step.linked, *step.compatible], key=lambda old: -embed(old) @ embed(step.text)
        )
        near = {old: chances(old, step.text) for old in earlier[:NEIGHBOURS]}
        replacing = {old: labels[REPLACING].sum() for old, labels in near.items()}
        caught += [
            replacing.get(old, 0) for old, label in step.linked.items() if label in REPLACING
        ]
        if not step.linked:
            alarms.append(max(replacing.values(), default=0))
            merges.append(max((labels[PairLabel.REPEATS] for labels in near.values()), default=0))
    report("replace: changes in histories", caught)
    report("replace: other statements in histories", alarms)
    report("repeat: other statements in histories", merges)


def main() -> None:
    parser = ArgumentParser(prog="python -m training.tune", description=__doc__)
    parser.add_argument("--weights", type=Path, default=reader_model.WEIGHTS)
    weights, downloads = parser.parse_args().weights, user_cache_path("memoryhub")
    model = ReaderModel(reader_model.prepare(reader_model.BASE_MODEL, weights, downloads), weights)
    embedder = local_model.LocalModel(local_model.DEFAULT_MODEL, downloads)
    corpus = Corpus.read(Path(__file__).parent / "tuning")
    print(f"{'Percent at or above':<44}{'of':>5}{''.join(f'{level:>6}' for level in LEVELS)}")
    sorting(model, corpus)
    comparing(model, corpus, cache(lambda text: embedder.embed([text])[0]))


if __name__ == "__main__":
    main()
