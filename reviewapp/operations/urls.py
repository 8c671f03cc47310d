from django.urls import path

from reviewapp.operations import probes, views

app_name = "operations"
urlpatterns = [
    path("healthz", probes.alive, name="alive"),
    path("readyz", probes.ready, name="ready"),
    path("metrics", probes.metrics, name="metrics"),
    path("server/", views.status, name="status"),
    path("server/people/", views.person_list, name="people"),
    path("server/people/<int:user_id>/", views.change_person, name="person"),
    path("server/projects/<int:leaderless_id>/take-over/", views.take_over, name="take_over"),
    path("server/activity/", views.activity, name="activity"),
]
