from allauth.account import views
from django.urls import path

from reviewapp.accounts.forms import ChangePasswordForm, LoginForm

# allauth's other pages sign strangers up or send mail.
urlpatterns = [
    path("accounts/login/", views.LoginView.as_view(form_class=LoginForm), name="account_login"),
    path("accounts/logout/", views.logout, name="account_logout"),
    path("accounts/inactive/", views.account_inactive, name="account_inactive"),
    path(
        "accounts/password/change/",
        views.PasswordChangeView.as_view(form_class=ChangePasswordForm),
        name="account_change_password",
    ),
    path("accounts/password/set/", views.password_set, name="account_set_password"),
]
