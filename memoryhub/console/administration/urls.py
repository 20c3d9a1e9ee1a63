from django.urls import path

from memoryhub.console.administration import jobs, keys, members, namespaces, organization, shared

urlpatterns = [
    path("members", members.listing, name="members"),
    path("members/invite", members.invite, name="member-invite"),
    path("members/<uuid:id>", members.change, name="member"),
    path("members/<uuid:id>/link", members.new_link, name="member-link"),
    path("members/<uuid:id>/remove", members.remove, name="member-remove"),
    path("keys", keys.listing, name="keys"),
    path("keys/new", keys.create, name="key-create"),
    path("keys/<uuid:id>", keys.change, name="key"),
    path("keys/<uuid:id>/rotate", keys.rotate, name="key-rotate"),
    path("keys/<uuid:id>/revoke", keys.revoke, name="key-revoke"),
    path("namespaces", namespaces.listing, name="namespaces"),
    path("namespaces/<str:name>", namespaces.one, name="namespace"),
    path("jobs", jobs.listing, name="jobs"),
    path("jobs/retry", jobs.retry_all, name="jobs-retry"),
    path("jobs/<uuid:id>/retry", jobs.retry, name="job-retry"),
    path("shared", shared.first, name="shared"),
    path("shared/memories/<uuid:id>", shared.edit, name="shared-edit"),
    path("shared/memories/<uuid:id>/delete", shared.delete, name="shared-delete"),
    path("shared/<str:name>", shared.listing, name="shared-namespace"),
    path("shared/<str:name>/new", shared.write, name="shared-write"),
    path("organization", organization.settings, name="organization"),
]
