from django.urls import path

from review import views

urlpatterns = [
    path("reviews", views.show, name="reviews"),
    path("reviews/<uuid:id>", views.show, name="review"),
    path("reviews/<uuid:id>/decision", views.decide, name="review-decide"),
    path("reviews/<uuid:id>/reopen", views.reopen, name="review-reopen"),
]
