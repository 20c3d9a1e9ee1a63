"""The post-commit hook. It leaves the work to a background process, so no commit waits or fails."""

import shlex
import sys
from pathlib import Path

from memoryhub.client.git.repository import GitError, git

_HEADER = "#!/bin/sh\n# Written by `memoryhub git install`.\n"


def install() -> Path:
    hook = _path()
    if hook.exists() and not _is_ours(hook):
        raise GitError(f"{hook} exists already. Add this line to it:\n\n{_line()}")
    hook.parent.mkdir(parents=True, exist_ok=True)
    hook.write_text(f"{_HEADER}{_line()}\n")
    hook.chmod(0o755)
    return hook


def uninstall() -> Path:
    hook = _path()
    if not (hook.exists() and _is_ours(hook)):
        raise GitError(f"{hook} is missing, or is not memoryhub's alone. Nothing was removed.")
    hook.unlink()
    return hook


def _line() -> str:
    # HEAD is read at once, since the next commit may come first. -P keeps the repository's own
    # files from being imported. With a pipe left open, whoever ran git would wait for it.
    return (
        "commit=$(git rev-parse HEAD); log=$(git rev-parse --git-path memoryhub.log); "
        f'{shlex.quote(sys.executable)} -P -m memoryhub git record "$commit" '
        '</dev/null >>"$log" 2>&1 &'
    )


def _path() -> Path:
    return Path(git("rev-parse", "--git-path", "hooks/post-commit").removesuffix("\n"))


def _is_ours(hook: Path) -> bool:
    """Not once somebody has added to it."""
    script = hook.read_bytes()
    return script.startswith(_HEADER.encode()) and len(script.splitlines()) == 3
