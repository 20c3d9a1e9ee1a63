from dataclasses import dataclass

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.access import Permission
from memories.actions.job_retries import retry_failed
from memories.inputs import Input
from memoryhub.api.endpoint import Endpoint
from memoryhub.api.jobs import TAGS


@dataclass
class Retried:
    retried: int


class FailedJobsRetry(Endpoint):
    needs = {"post": Permission.MANAGE}

    @extend_schema(
        operation_id="retry_failed_jobs", request=None, responses={202: Retried}, tags=TAGS
    )
    def post(self, request: Request) -> Response:
        """Try every failed job again, within a minute. Delayed jobs go on waiting."""
        self.body(Input)  # it takes no filter, and must not seem to
        return Response(Retried(retry_failed(self.actor)), 202)
