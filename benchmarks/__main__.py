from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.scratch import Results, measure_apart

RESULTS = Path(__file__).with_name("results.json")
PARTS = (
    "speed",
    "quality",
    "reading",
    "reading_public",
    "reading_cost",
    "conversations",
    "interfaces",
    "forgetting",
    "adapters",
    "transfer",
)


def main() -> None:
    parser = ArgumentParser(
        description="Measures memoryhub beside its peers, each part in a scratch database."
    )
    parser.add_argument("data", type=Path, help="a folder of evaluation sets")
    parser.add_argument("--peers", type=Path, required=True, help="a Python that has peers.txt")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--output", type=Path, default=RESULTS, help="other parts' results stay")
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder: try `make bench DATA=PATH`")

    with TemporaryDirectory(prefix="memoryhub-vectors-") as vectors:
        for part in arguments.only:
            results = measure_apart(partial(run, part, arguments, Path(vectors)), arguments.output)
            for title, rows in results.items():
                print(table(title, rows), flush=True)


def run(part: str, arguments: Namespace, vectors: Path, _folder: Path) -> Results:
    from benchmarks.run import Run
    from memoryhub.runtime import database

    with database.ready():
        each = Run(arguments.data, arguments.peers, vectors)
        getattr(each, part)()
        return each.results


def table(title: str, rows: dict[str, Any]) -> str:
    cells = {name: row if isinstance(row, dict) else {"": row} for name, row in rows.items()}
    width = max(map(len, [title, *cells]))
    lines, columns = [], None
    for name, row in cells.items():
        if list(row) != columns:
            lines.append((title, columns := list(row)))
        lines.append((name, list(row.values())))
    return "\n" + "\n".join(
        n.ljust(width) + "".join(f"  {v!s:>15}" for v in row) for n, row in lines
    )


if __name__ == "__main__":
    main()
