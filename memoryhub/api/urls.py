from django.urls import path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

from memoryhub.api import audit, keys, memories, namespaces, owners, recall, reviews, writes

urlpatterns = [
    path("recall", recall.Recall.as_view(), name="recall"),
    path("recall/<uuid:id>/feedback", recall.RecallFeedback.as_view()),
    path("memories", memories.Memories.as_view(), name="memories"),
    path("memories/batch", writes.MemoryBatch.as_view()),
    path("memories/<uuid:id>", memories.Memory.as_view()),
    path("memories/<uuid:id>/versions", memories.MemoryVersions.as_view()),
    path("memories/<uuid:id>/recalls", memories.MemoryRecalls.as_view()),
    path("memories/<uuid:id>/revert", writes.MemoryRevert.as_view()),
    path("memories/<uuid:id>/restore", writes.MemoryRestore.as_view()),
    path("reviews", reviews.Reviews.as_view()),
    path("reviews/<uuid:id>", reviews.OneReview.as_view()),
    path("reviews/<uuid:id>/decision", reviews.ReviewDecision.as_view()),
    path("reviews/<uuid:id>/reopen", reviews.ReviewReopen.as_view()),
    path("panel-links", owners.PanelLinks.as_view()),
    path("erasures", owners.Erasures.as_view()),
    path("access-requests", owners.AccessRequests.as_view()),
    path("audit", audit.Audit.as_view()),
    path("embeddings", recall.Embeddings.as_view()),
    path("keys", keys.Keys.as_view()),
    path("keys/<uuid:id>", keys.OneKey.as_view()),
    path("namespaces", namespaces.Namespaces.as_view()),
    re_path(r"^namespaces/(?P<name>[\w.-]+)$", namespaces.OneNamespace.as_view()),
    path("schema", SpectacularJSONAPIView.as_view(), name="schema"),
]
