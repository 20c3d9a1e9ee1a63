from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from memories.access import Permission
from memories.actions.proposals import Result
from memories.rules.vocabulary import Reason
from memoryhub.api import shapes
from memoryhub.api.endpoint import Endpoint
from memoryhub.api.schema import RETRY_KEY, filtered_by, page_of
from review import actions, queue


@dataclass
class Decision:
    decision: Literal["approve", "keep_both", "reject"]
    note: str
    by: shapes.Who
    at: datetime


@dataclass
class Review:
    id: UUID
    memory_id: UUID
    status: queue.State
    reason: Reason
    reviewer_only: bool
    owner_id: str | None
    namespace: str
    content: str
    proposed: shapes.Version
    #: The version that it would replace.
    current: shapes.Version | None
    decision: Decision | None

    @classmethod
    def of(cls, review: queue.Review) -> "Review":
        proposed, decided = review.proposed, review.decision
        return cls(
            id=proposed.id,
            memory_id=proposed.memory_id,
            status=review.state,
            reason=Reason(proposed.reason),
            reviewer_only=proposed.reviewer_only,
            owner_id=proposed.shelf.owner_external_id,
            namespace=proposed.shelf.namespace.name,
            content=proposed.content,
            proposed=shapes.Version.of(proposed),
            current=shapes.Version.of(review.challenged) if review.challenged else None,
            decision=Decision(
                "keep_both" if decided.kept_both else "approve" if decided.approved else "reject",
                decided.note,
                shapes.who(decided.actor_kind, decided.actor_id),
                decided.at,
            )
            if decided
            else None,
        )


class Reviews(Endpoint):
    needs = {"get": Permission.REVIEW}

    @extend_schema(
        operation_id="list_reviews",
        parameters=filtered_by(queue.ReviewFilter),
        responses=page_of(Review),
    )
    def get(self, request: Request) -> Response:
        """Held writes, oldest first."""
        with self.reading():
            found = queue.ReviewFilter(
                self.filters(queue.ReviewFilter), queue.proposals(self.actor)
            )
            return self.page(found, lambda rows: [Review.of(r) for r in queue.reviews(rows)])


class OneReview(Endpoint):
    needs = {"get": Permission.REVIEW}

    @extend_schema(operation_id="get_review", responses=Review)
    def get(self, request: Request, id: UUID) -> Response:
        with self.reading():
            return Response(Review.of(queue.find_review(self.actor, id)))


class ReviewDecision(Endpoint):
    needs = {"post": Permission.REVIEW}

    @extend_schema(
        operation_id="decide_review",
        request=actions.Ruling,
        responses=Result,
        parameters=[RETRY_KEY],
    )
    def post(self, request: Request, id: UUID) -> Response:
        """Approve, in other words too, keep both, or reject. 409 when decided or out of date."""
        ruling = self.body(actions.Ruling)
        result, headers = self.retriable(
            lambda: shapes.result_json(actions.decide(self.actor, id, ruling))
        )
        return Response(result, headers=headers)


class ReviewReopen(Endpoint):
    needs = {"post": Permission.REVIEW}

    @extend_schema(operation_id="reopen_review", request=None, responses=Result)
    def post(self, request: Request, id: UUID) -> Response:
        """Put a lapsed, rejected or outdated proposal back in the queue."""
        return Response(shapes.result_json(actions.reopen(self.actor, id)))
