from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from reviewapp.accounts.forms import SignupForm
from reviewapp.accounts.models import ServerEvent, User
from reviewapp.dashboard import members
from reviewapp.projects import refusals
from reviewapp.projects.access import Can, member
from reviewapp.projects.forms import InvitationForm, RoleForm
from reviewapp.projects.models import Role

# A new link waits in the lead's session for the one page that shows it, so a reload makes no second link.
_NEW_LINK = "invitation_link_{}"


@never_cache
def member_list(request: HttpRequest, project_id: int) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    project = lead.project
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        token = members.invite(user=lead.user, project=project, **form.cleaned_data)
        link = request.build_absolute_uri(reverse("projects:invitation", args=[token]))
        request.session[_NEW_LINK.format(project_id)] = link
        return redirect("projects:members", project_id)
    context = {
        "project": project,
        "form": form,
        "link": request.session.pop(_NEW_LINK.format(project_id), None),
        "days": members.INVITATION_LIFE.days,
        "roles": Role.choices,
        "memberships": project.memberships.select_related("user").order_by("user__username"),
        "invitations": project.home.invitations.order_by("-pk"),
    }
    return render(request, "projects/settings/members.html", context)


@require_POST
def change_role(request: HttpRequest, project_id: int, membership_id: int) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    membership = get_object_or_404(lead.project.memberships, pk=membership_id)
    form = RoleForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest("There is no such role.")
    role = form.cleaned_data["role"]
    with refusals.on_next_page(request):
        members.change_role(user=lead.user, membership=membership, role=role)
        messages.success(request, f"The role of {membership.user} is now {role.label.lower()}.")
        if membership.user == lead.user and role != Role.LEAD:
            return redirect(lead.project)
    return redirect("projects:members", project_id)


@require_POST
def remove(request: HttpRequest, project_id: int, membership_id: int) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    membership = get_object_or_404(lead.project.memberships, pk=membership_id)
    with refusals.on_next_page(request):
        members.remove_member(user=lead.user, membership=membership)
        messages.success(request, f"Removed {membership.user} from {lead.project}. Their decisions stay.")
        if membership.user == lead.user:
            return redirect("projects:list")
    return redirect("projects:members", project_id)


@require_POST
def revoke(request: HttpRequest, project_id: int, invitation_id: int) -> HttpResponse:
    lead = member(request, project_id, Can.MANAGE)
    invitation = get_object_or_404(lead.project.home.invitations, pk=invitation_id)
    members.revoke_invitation(user=lead.user, invitation=invitation)
    messages.success(request, "That link no longer works.")
    return redirect("projects:members", project_id)


@login_not_required
@never_cache
@sensitive_post_parameters()
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    found = members.open_invitation(token)
    if found is None:
        return render(request, "projects/invitation_closed.html", status=404)
    if isinstance(request.user, User):
        if request.method == "POST":
            with refusals.on_next_page(request):
                return redirect(members.accept_invitation(user=request.user, token=token).project)
        already = found.project.memberships.filter(user=request.user).exists()
        return render(request, "projects/invitation.html", {"invitation": found, "already": already})
    form = SignupForm(request.POST or None)
    if form.is_valid():
        with refusals.on_form(form), transaction.atomic():
            user = form.save(request)
            members.accept_invitation(user=user, token=token)
            ServerEvent.objects.create(actor=user, action="made an account through an invitation")
            login(request, user)
            return redirect(found.project)
    return render(request, "projects/invitation.html", {"invitation": found, "form": form})
