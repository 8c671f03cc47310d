from django.urls import path

from reviewapp.consistency import services, views

app_name = "consistency"
urlpatterns = [
    path("", views.experiments, name="list"),
    path("new/", views.new, name="new"),
    path("<int:number>/", views.detail, name="detail"),
    path("<int:number>/cancel/", views.change, {"service": services.cancel}, name="cancel"),
    path("<int:number>/resume/", views.change, {"service": services.resume}, name="resume"),
    path("<int:number>/cells/<int:cell>/", views.cell, name="cell"),
    path("<int:number>/cells/<int:cell>/adopt/", views.adopt, name="adopt"),
    path("<int:number>/calls/", views.calls, name="calls"),
    path("<int:number>/calls/<int:call_id>/", views.call, name="call"),
    path("<int:number>/download/<str:name>", views.download, name="download"),
]
