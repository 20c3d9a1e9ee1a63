"""The configured language model, if there is one."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings

if TYPE_CHECKING:
    from memories.providers.openai_compatible import RemoteChat

#: Takes instructions, material and a JSON schema, and gives the model's reply.
Ask = Callable[[str, str, dict[str, Any]], str]


def is_configured() -> bool:
    return bool(settings.LLM_MODEL)


@cache
def chat() -> "RemoteChat":
    # Imported late: `openai` is large, and the default set-up has no use for it.
    from memories.providers.openai_compatible import RemoteChat

    return RemoteChat(
        settings.LLM_MODEL,
        base_url=settings.LLM_BASE_URL,
        api_key=settings.LLM_API_KEY,
        seconds=settings.LLM_TIMEOUT,
        extra_body=settings.LLM_EXTRA_BODY,
    )
