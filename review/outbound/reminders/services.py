"""The one module that uses Apprise, and only these five of its services."""

import re
from functools import cache
from typing import Any

from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from memories.errors import Invalid
from review.outbound.addresses import check_host
from review.outbound.guard import Failure, guarded
from review.outbound.reminders.models import Service

_EMAIL = (Service.EMAIL, "email.NotifyEmail")
_SCHEMES = {
    "wecombot": (Service.WECOM, "wecombot.NotifyWeComBot"),
    "dingtalk": (Service.DINGTALK, "dingtalk.NotifyDingTalk"),
    "feishu": (Service.FEISHU, "feishu.NotifyFeishu"),
    "slack": (Service.SLACK, "slack.NotifySlack"),
    "mailto": _EMAIL,
    "mailtos": _EMAIL,
}
#: The addresses that the services themselves hand out.
_NATIVE = {
    r"https://qyapi\.weixin\.qq\.com/cgi-bin/webhook/send\?key=([\w-]+)": r"wecombot://\1",
    r"https://oapi\.dingtalk\.com/robot/send\?access_token=(\w+)(?:&(.*))?": r"dingtalk://\1?\2",
    r"https://open\.feishu\.cn/open-apis/bot/v2/hook/([\w-]+)/?": r"feishu://\1",
    r"https://hooks\.slack\.com/services/(\w+/\w+/\w+)/?": r"slack://\1",
}
#: Apprise's other options can read the server's files, follow redirects or skip certificates.
_OPTIONS = {"to", "cc", "bcc", "from", "name", "reply", "smtp", "mode", "user", "pass", "secret"}


def recognise(url: str) -> Service:
    service, notifier = _notifier(url)
    if service == Service.EMAIL:
        check_host(notifier.smtp_host)
    return service


def send(url: str, title: str, body: str) -> Failure | None:
    service, notifier = _notifier(url)
    if service != Service.EMAIL:
        title, body = "", f"{title}\n{body}"
    # Call the plugin directly: `Apprise.notify` may use another thread, which the guard would miss.
    with guarded() as guard:
        if notifier.notify(body=body, title=title, body_format="text"):
            return None
    return guard.explain(Failure.REFUSED if guard.connections else Failure.UNREACHABLE)


def _notifier(url: str) -> tuple[Service, Any]:
    for native, ours in _NATIVE.items():
        if match := re.fullmatch(native, url):
            url = match.expand(ours).removesuffix("?")
    if (scheme := url.partition("://")[0]) not in _SCHEMES:
        raise _unusable(_("This is not an address of WeCom, DingTalk, Feishu, Slack or email."))
    service, path = _SCHEMES[scheme]
    plugin = import_string(f"apprise.plugins.{path}")
    try:
        parts = plugin.parse_url(url)
        if parts and set(parts["qsd"]) - _OPTIONS:
            message = _("Only these options are allowed: %(options)s.")
            raise _unusable(message % {"options": ", ".join(sorted(_OPTIONS))})
        notifier = parts and plugin(**parts | {"asset": _asset(), "include_image": False})
    except Invalid:
        raise
    except Exception:  # Apprise raises many kinds, and their messages quote the address.
        notifier = None
    if notifier is None or (service == Service.EMAIL and not notifier.targets):
        raise _unusable(_("This address is incomplete or malformed."))
    return service, notifier


@cache
def _asset() -> Any:
    from apprise import AppriseAsset

    return AppriseAsset(app_id="memoryhub", app_desc="memoryhub", http_redirects=False)


def _unusable(detail: str) -> Invalid:
    return Invalid(detail, field="url", code="unusable_url")
