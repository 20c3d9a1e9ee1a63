from django.urls import path

from memoryhub.console.transfer import exports, imports

urlpatterns = [
    path("imports", imports.overview, name="imports"),
    path("imports/upload", imports.upload, name="import-upload"),
    path("imports/<uuid:id>", imports.show, name="import"),
    path("imports/<uuid:id>/start", imports.start, name="import-start"),
    path("imports/<uuid:id>/undo", imports.undo, name="import-undo"),
    path("imports/<uuid:id>/file", imports.download, name="import-file"),
    path("imports/<uuid:id>/remove", imports.remove_file, name="import-remove"),
    path("export", exports.export, name="export"),
]
