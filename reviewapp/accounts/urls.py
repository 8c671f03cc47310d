from allauth.account import views
from django.urls import path

from reviewapp.accounts import resetting, single_sign_on
from reviewapp.accounts.forms import ChangePasswordForm, LoginForm

# allauth's other pages sign strangers up or manage addresses.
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
    path("accounts/password/reset/", resetting.Ask.as_view(), name="password_reset"),
    path(
        "accounts/password/reset/<uidb64>/<token>/", resetting.Choose.as_view(), name="password_reset_confirm"
    ),
    path("accounts/oidc/<provider_id>/login/", single_sign_on.begin, name="openid_connect_login"),
    path(
        "accounts/oidc/<provider_id>/login/callback/", single_sign_on.callback, name="openid_connect_callback"
    ),
]
