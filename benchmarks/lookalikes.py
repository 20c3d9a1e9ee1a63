"""Whether the record asked for comes first among 200 that differ only by an id or a name."""

import random
from itertools import product

from benchmarks.systems import System

RECORDS = 200

_CHINESE = [
    "".join(parts) + "有限公司"
    for parts in product(
        ["宁波", "苏州", "成都", "青岛", "厦门"], "恒华鑫永", "瑞润泰丰达", ["包装", "物流"]
    )
]
_ENGLISH = [
    " ".join(parts)
    for parts in product(
        ["North", "South", "Harbour", "Summit", "Granite"],
        ["Ridge", "Bridge", "Field", "Point"],
        ["Foods", "Freight", "Metals", "Labs", "Textiles"],
        ["Ltd", "Group"],
    )
]
# A record, a question about it, and the values that fill both.
KINDS = {
    "Chinese contract numbers": (
        "合同 {} 已签署，约定货到三十天内付款。",
        "合同{}的付款条件是什么？",
        [f"HT-2024-{n:04}" for n in random.Random(1).sample(range(400), RECORDS)],
    ),
    "Chinese company names": ("{}的账期是三十天，按月对账。", "{}的账期多长？", _CHINESE),
    "English order numbers": (
        "Order {} was shipped from the main warehouse.",
        "where did order {} ship from?",
        [str(n) for n in random.Random(2).sample(range(731_000, 731_400), RECORDS)],
    ),
    "English company names": ("{} pays within thirty days.", "When does {} pay?", _ENGLISH),
    "File paths": (
        "Fixed a race in {} by taking the lock earlier.",
        "What changed in {}?",
        [
            f"src/{a}/{b}/{c}.py"
            for a, b, c in product(
                ["api", "core", "web", "jobs", "auth"],
                ["users", "orders", "billing", "search", "files"],
                ["views", "models", "tasks", "utils", "tests", "forms", "urls", "admin"],
            )
        ],
    ),
}


def found_first(system: System) -> dict[str, float]:
    shares = {}
    for kind, (record, question, values) in KINDS.items():
        handles = system.write([{"owner_id": kind, "content": record.format(v)} for v in values])
        firsts = [system.recall(kind, question.format(value))[:1] for value in values]
        hits = sum(first == [handle] for first, handle in zip(firsts, handles, strict=True))
        shares[kind] = round(100 * hits / len(values), 1)
    return shares
