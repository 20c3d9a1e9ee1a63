import logging
import traceback


class DiscreetFormatter(logging.Formatter):
    """Says where things went wrong, but not with what.

    A path can hold a token and an exception's message can quote a row, so the log has the
    route's pattern and the exception's class instead.
    """

    def format(self, record: logging.LogRecord) -> str:
        if request := getattr(record, "request", None):
            match = getattr(request, "resolver_match", None)
            route = f"/{match.route}" if match else "(no route)"
            message = f"{getattr(record, 'status_code', '')} {request.method} {route}"
        else:
            message = record.getMessage()
        line = f"{self.formatTime(record)} {record.levelname} {record.name}: {message}"
        return line + (_without_messages(record.exc_info[1]) if record.exc_info else "")


def _without_messages(error: BaseException | None) -> str:
    if error is None:
        return ""
    frames = "".join(traceback.format_tb(error.__traceback__))
    sqlstate = getattr(error, "sqlstate", None) or ""
    name = f"{type(error).__module__}.{type(error).__qualname__} {sqlstate}".rstrip()
    return f"{_without_messages(error.__cause__)}\n{frames}{name}"
