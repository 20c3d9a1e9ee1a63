from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path
from django.views.generic import TemplateView

from memoryhub.console import accounts, compliance

urlpatterns = [
    path("", accounts.home, name="home"),
    path("login", LoginView.as_view(template_name="console/login.html"), name="login"),
    path("logout", LogoutView.as_view(), name="logout"),
    path("setup/<slug:token>", accounts.setup, name="setup"),
    path("password/<slug:token>", accounts.password, name="password"),
    path("audit", compliance.audit_log, name="audit"),
    path("memories/<uuid:id>", compliance.timeline, name="timeline"),
    path(
        "api/docs", TemplateView.as_view(template_name="console/reference.html"), name="reference"
    ),
]
