from django.contrib.auth.models import AbstractUser


class User(AbstractUser):
    """A superuser administers the instance; what anyone may do in a project is their role there."""
