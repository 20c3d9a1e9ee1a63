"""What is asked of git: messages and the names of files, never their contents."""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

# Each overrides a setting that would change the output. A rename counts for both its names.
_PLAIN = ("--root", "--no-renames", "--no-relative", "--no-show-signature", "--encoding=UTF-8")


class GitError(Exception):
    pass


@dataclass(frozen=True)
class Commit:
    id: str
    authored_at: str
    message: str
    #: Empty for a merge.
    paths: list[str]


def git(*arguments: str) -> str:
    done = subprocess.run(["git", *arguments], capture_output=True)
    if done.returncode:
        raise GitError(done.stderr.decode(errors="replace").strip())
    return done.stdout.decode(errors="replace")


def setting(name: str) -> str | None:
    return git("config", "--default=", "--get", f"memoryhub.{name}").strip() or None


def commits(revision: str, count: int) -> Iterator[Commit]:
    """The last `count` up to a revision, oldest first."""
    shape = ("-z", "--name-only", "--format=%x00%H%x00%aI%x00%B", "--reverse", f"-{count}")
    fields = iter(git("log", *shape, *_PLAIN, "--end-of-options", revision, "--").split("\0")[1:])
    for commit_id in fields:
        authored_at, message = next(fields), next(fields)
        paths = [path.removeprefix("\n") for path in takewhile(bool, fields)]
        yield Commit(commit_id, authored_at, message, paths)


def path_prefix(given: str) -> str:
    """A file or folder as commits name it: from the root, and a folder with its slash."""
    root = Path(git("rev-parse", "--show-toplevel").removesuffix("\n")).resolve()
    path = Path(given).resolve()
    if not path.is_relative_to(root):
        raise GitError(f"{given} is outside the repository.")
    if path == root:
        return ""
    return path.relative_to(root).as_posix() + ("/" if path.is_dir() or given[-1:] == "/" else "")
