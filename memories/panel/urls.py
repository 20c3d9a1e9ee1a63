from django.urls import path

from memories.panel import views, visits

urlpatterns = [
    path("panel", views.panel, name="panel"),
    path("panel/enter/<slug:token>", visits.enter, name="panel-enter"),
    path("panel/leave", visits.leave, name="panel-leave"),
    path("panel/forgotten", views.forgotten, name="panel-forgotten"),
    path("panel/memories/<uuid:id>", views.card, name="panel-card"),
    path("panel/memories/<uuid:id>/correct", views.correct, name="panel-correct"),
    path("panel/memories/<uuid:id>/forget", views.forget, name="panel-forget"),
    path("panel/memories/<uuid:id>/undo", views.undo, name="panel-undo"),
    path("panel/memories/<uuid:id>/erase", views.erase, name="panel-erase"),
]
