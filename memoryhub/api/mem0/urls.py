from django.urls import path

from memoryhub.api.mem0 import adding, views

urlpatterns = [
    path("v1/ping/", views.Ping.as_view()),
    path("v1/memories/", views.AllMemories.as_view()),
    path("v1/memories/<uuid:id>/", views.OneMemory.as_view()),
    path("v1/memories/<uuid:id>/history/", views.History.as_view()),
    path("v3/memories/", views.Listing.as_view()),
    path("v3/memories/add/", adding.Add.as_view()),
    path("v3/memories/search/", views.Search.as_view()),
]
