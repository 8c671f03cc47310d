from django.urls import path

from reviewapp.training.views import learners, memory, trust

app_name = "learning"
urlpatterns = [
    path("", memory.memory, name="memory"),
    path("wording/", memory.one_wording, name="wording"),
    path("wording/rule/", memory.rule, name="rule"),
    path("learners/", learners.learners, name="learners"),
    path("learners/train/", learners.train, name="train"),
    path("learners/schedule/", learners.schedule, name="schedule"),
    path("learners/<int:number>/use/", learners.use, name="use"),
    path("trust/", trust.trust, name="trust"),
    path("trust/calibrate/", trust.calibrate, name="calibrate"),
    path("trust/queue/", trust.queue, name="queue"),
]
