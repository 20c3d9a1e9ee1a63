import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from benchmarks.scratch import scratch_django

RESULTS = Path(__file__).with_name("results.json")
PARTS = ("speed", "at_size", "quality", "conversations", "adapters", "transfer")


def main() -> None:
    parser = ArgumentParser(
        description="Measures memoryhub beside its peers, in a scratch database."
    )
    parser.add_argument("data", type=Path, help="a folder of evaluation sets")
    parser.add_argument("--peers", type=Path, required=True, help="a Python that has peers.txt")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder: try `make bench DATA=PATH`")

    with scratch_django():
        from benchmarks.run import Run
        from memoryhub.runtime import database

        with database.ready():
            run = Run(arguments.data, arguments.peers)
            for part in arguments.only:
                getattr(run, part)()
                results = json.loads(RESULTS.read_text()) | run.results
                RESULTS.write_text(json.dumps(results, indent=2) + "\n")

    for title, rows in run.results.items():
        print(table(title, rows))


def table(title: str, rows: dict[str, Any]) -> str:
    cells = {name: row if isinstance(row, dict) else {"": row} for name, row in rows.items()}
    width = max(map(len, [title, *cells]))
    lines = [(title, next(iter(cells.values()))), *((n, row.values()) for n, row in cells.items())]
    return "\n" + "\n".join(
        n.ljust(width) + "".join(f"  {v!s:>15}" for v in row) for n, row in lines
    )


if __name__ == "__main__":
    main()
