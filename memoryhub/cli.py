"""The `memoryhub` command, which is also `manage.py`."""

import os
import sys
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, load_command_class

from memories.errors import SetupError

COMMANDS = (
    *("serve", "org", "member", "key", "namespace"),
    *("scrub", "receipt", "audit", "backup", "restore"),
    *("doctor", "fetch", "embed", "eval", "migrate"),
)
#: Django's own commands that expect the database to be up.
NEED_DATABASE = {"dbshell", "makemigrations", "qcluster", "qinfo", "shell", "showmigrations"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "memoryhub.settings"
    command = sys.argv[1] if sys.argv[1:] else "--help"
    if command == "--version":
        return print(version("memoryhub"))
    try:
        django.setup()
        if command in ("-h", "--help"):
            return print(_overview())
        if command not in NEED_DATABASE:
            return execute_from_command_line()
        from memoryhub.runtime import database

        with database.running():
            return execute_from_command_line()
    except (SetupError, ImproperlyConfigured) as error:
        sys.exit(str(error))
    except OSError as error:
        if error.filename is None:
            raise
        sys.exit(f"Cannot use {error.filename}: {error.strerror}.")
    except KeyboardInterrupt:
        sys.exit(130)


def _overview() -> str:
    lines = [f"  {name:<11}{load_command_class('memoryhub', name).help}" for name in COMMANDS]
    closing = "`memoryhub COMMAND --help` says more; `memoryhub help` lists Django's commands too."
    return "\n".join(["usage: memoryhub COMMAND", "", *lines, "", closing])
