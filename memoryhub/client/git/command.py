import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from memoryhub.client.answers import Failed
from memoryhub.client.errors import MemoryHubError
from memoryhub.client.fields import DEFAULT_NAMESPACE, EVERY_TYPE
from memoryhub.client.git import hook, repository
from memoryhub.client.git.intent import as_write
from memoryhub.client.git.repository import GitError
from memoryhub.client.hub import MemoryHub
from memoryhub.client.options import KEY_NOTE, add_scope

HELP = "Remember why each commit was made, and recall it by path."
SETTINGS = ("owner", "namespace", "url")


def main(argv: list[str]) -> None:
    options = _parser().parse_args(argv)
    try:
        options.run(options)
    except (GitError, MemoryHubError, ValueError) as error:
        sys.exit(str(error))


def install(options: Namespace) -> None:
    MemoryHub(options.url).close()  # a missing key is better found now than in the hook's log
    for name in SETTINGS:
        if value := getattr(options, name):
            repository.git("config", "--local", "--", f"memoryhub.{name}", value)
    print(f"Wrote {hook.install()}.")


def uninstall(options: Namespace) -> None:
    print(f"Removed {hook.uninstall()}.")


def record(options: Namespace) -> None:
    with _connect(options) as hub:
        namespace = options.namespace or DEFAULT_NAMESPACE
        writes = {
            commit.id: write
            for commit in repository.commits(options.revision, options.last)
            if (write := as_write(commit, options.owner, namespace))
        }
        results = hub.remember_all(writes.values())
    for commit_id, result in zip(writes, results, strict=True):
        print(commit_id[:10], result.error.detail if isinstance(result, Failed) else result.outcome)
    if any(isinstance(result, Failed) for result in results):
        sys.exit(1)


def recall(options: Namespace) -> None:
    paths = {"paths": {"prefix": repository.path_prefix(options.path)}} if options.path else None
    with _connect(options) as hub:
        found = hub.recall(
            options.query,
            owner_id=options.owner,
            namespaces=[options.namespace] if options.namespace else None,
            memory_types=EVERY_TYPE,
            attributes=paths,
            top_k=options.top_k,
        )
    if options.json:
        return print(found.model_dump_json())
    for memory in found.results:
        print(memory.source.message_id[:10] or "-", memory.occurred_at.date(), end=" ")
        print(*filter(None, memory.content.splitlines()), sep="\n    ")
    return None


def _connect(options: Namespace) -> MemoryHub:
    """Fills in what the command line left out, from the repository's settings."""
    for name in SETTINGS:
        setattr(options, name, getattr(options, name) or repository.setting(name))
    if not options.owner:
        raise GitError("Name the project with --owner, or run `memoryhub git install` first.")
    return MemoryHub(options.url)


def _parser() -> ArgumentParser:
    parser = ArgumentParser("memoryhub git", description=HELP, epilog=KEY_NOTE)
    actions = parser.add_subparsers(required=True, metavar="ACTION")

    installing = actions.add_parser("install", help="record every commit of this repository")
    add_scope(installing, owner_required=True)
    installing.set_defaults(run=install)

    actions.add_parser("uninstall", help="remove the hook").set_defaults(run=uninstall)

    recording = actions.add_parser("record", help="record commits now")
    recording.add_argument("revision", nargs="?", default="HEAD")
    recording.add_argument(
        "--last", type=_positive, default=1, metavar="N", help="so many commits up to it"
    )
    add_scope(recording, owner_required=False)
    recording.set_defaults(run=record)

    recalling = actions.add_parser("recall", help="find why things were changed")
    recalling.add_argument(
        "query", nargs="?", default="", help="with none, rules and facts, then the latest commits"
    )
    recalling.add_argument("--path", help="only commits that changed this file or folder")
    recalling.add_argument("--top-k", type=_positive, default=5, metavar="N")
    recalling.add_argument("--json", action="store_true", help="print the whole answer")
    add_scope(recalling, owner_required=False)
    recalling.set_defaults(run=recall)
    return parser


def _positive(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise ArgumentTypeError("must be a number from 1 up")
    return int(text)
