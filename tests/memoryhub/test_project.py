"""What must stay in step with the code."""

import gettext
import io
import re

from babel.messages.extract import extract_python
from babel.messages.pofile import read_po
from django.conf import settings
from django.core.management import call_command
from django.utils.translation.template import templatize

ROOT = settings.ASSETS_DIR
CATALOGUE = settings.PACKAGE_DIR / "locale/zh_Hans/LC_MESSAGES"
LITERAL = r"""u?(?:'(?:\\.|[^'])*'|"[^"]*")"""


def singular(text):
    return text if isinstance(text, str) else text[0]


def marked_strings():
    packages = ("audit", "memories", "review", "memoryhub")
    sources = [file.read_text() for name in packages for file in (ROOT / name).rglob("*.py")]
    for file in (ROOT / "templates").rglob("*.*"):
        calls = re.findall(rf"\b(?:n?gettext|_)\({LITERAL}", templatize(file.read_text()))
        sources.append("".join(f"{call})\n" for call in calls))
    keywords = ("_", "gettext", "gettext_lazy", "gettext_noop", "ngettext")
    for source in sources:
        for _line, _name, text, _comments in extract_python(
            io.BytesIO(source.encode()), keywords, (), {}
        ):
            if text:
                yield singular(text)


def test_every_string_is_translated_and_compiled():
    with (CATALOGUE / "django.po").open("rb") as file:
        written = {
            singular(m.id): singular(m.string) for m in read_po(file) if m.id and not m.context
        }
    with (CATALOGUE / "django.mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)

    assert set(marked_strings()) == set(written)
    assert {text: compiled.gettext(text) for text in written} == written


def test_the_migrations_match_the_models(database):
    output = io.StringIO()
    call_command("makemigrations", check=True, dry_run=True, stdout=output)
    assert "No changes detected" in output.getvalue()
