from memoryhub.client.answers import Problem


class MemoryHubError(Exception):
    #: A stable name for the cause. Unlike the message, it never quotes the request.
    code: str


class Unreachable(MemoryHubError):
    """No usable answer came, however often it was tried. A write may still have been made."""

    code = "unreachable"


class Refused(MemoryHubError):
    """The server answered with an error."""

    def __init__(self, problem: Problem, retry_after: float | None = None) -> None:
        super().__init__(problem)
        self.status, self.code, self.errors = problem.status, problem.code, problem.errors
        self.detail = problem.detail
        #: The seconds that the server asked us to wait.
        self.retry_after = retry_after

    def __str__(self) -> str:
        return self.detail
