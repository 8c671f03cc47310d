from datetime import datetime
from typing import Annotated, Any, cast

from django.db import transaction
from django.http import HttpRequest
from ninja import Query, Router
from pydantic import Field

from reviewapp.accounts.models import User
from reviewapp.api.v1.paging import Page, Paging, each, page
from reviewapp.api.v1.schemas import DocumentCounts, Id, Input, Name, Output, Text
from reviewapp.projects import services
from reviewapp.projects.access import Can, lock_project, member
from reviewapp.projects.models import Membership, Role
from reviewapp.review import document_counts, progress
from reviewapp.vocabularies.branches import set_branches

router = Router(tags=["Projects"])


class NewProject(Input):
    name: Text
    entity: Text
    """What to look for. It finishes the sentence "Find every mention of…"."""
    guidelines: Text = ""
    reader_model: Name | None = None
    """A model left out is the instance's default. An empty name is no model."""
    second_model: Name | None = None
    judge_model: Name | None = None


class ProjectChange(Input):
    """What is left out stays as it is."""

    name: Text | None = None
    entity: Text | None = None
    guidelines: Text | None = None
    reader_model: Name | None = None
    second_model: Name | None = None
    judge_model: Name | None = None
    branches: Annotated[list[Name], Field(max_length=1000)] | None = None
    """Codes that answers must be or descend from. An empty list allows the whole vocabulary."""


class Project(Output):
    id: int
    name: str
    entity: str
    guidelines: str
    branches: list[str]
    reader_model: str
    second_model: str
    judge_model: str
    created_at: datetime
    role: Role
    """Yours."""

    @classmethod
    def of(cls, membership: Membership) -> "Project":
        return cls.taken_from(membership.project, role=membership.role)


class ReviewCounts(Output):
    held: int
    shipped: int
    reviewed: int
    done_today: int
    documents: DocumentCounts


@router.get("", response=Page[Project])
def list_projects(request: HttpRequest, query: Query[Paging]) -> dict[str, Any]:
    """The projects that you are a member of."""
    memberships = cast(User, request.user).memberships.select_related("project")
    return page(request, query, memberships, each(Project.of))


@router.post("", response={201: Project})
def create_project(request: HttpRequest, body: NewProject) -> Project:
    """You lead the new project."""
    project = services.create_project(user=cast(User, request.user), **body.model_dump())
    return Project.of(member(request, project.pk))


@router.get("/{project_id}", response=Project)
def get_project(request: HttpRequest, project_id: Id) -> Project:
    return Project.of(member(request, project_id))


@router.patch("/{project_id}", response=Project)
def change_project(request: HttpRequest, project_id: Id, body: ProjectChange) -> Project:
    """For the lead. Runs that have started keep the settings that they had."""
    lead = member(request, project_id, Can.MANAGE)
    user, sent = lead.user, body.model_dump(exclude_none=True)
    models = {job: f"{job}_model" for job in ("reader", "second", "judge")}
    with transaction.atomic():
        project = lead.project = lock_project(project_id)
        task = {name: sent.get(name, getattr(project, name)) for name in ("name", "entity", "guidelines")}
        if sent.keys() & task.keys():
            services.describe_task(user=user, project=project, **task)
        if sent.keys() & models.values():
            chosen = {job: sent.get(name, getattr(project, name)) for job, name in models.items()}
            services.choose_models(user=user, project=project, **chosen)
        if body.branches is not None:
            set_branches(user=user, project=project, codes=body.branches)
    return Project.of(lead)


@router.get("/{project_id}/counts", response=ReviewCounts)
def get_counts(request: HttpRequest, project_id: Id) -> ReviewCounts:
    """How far the review has come, as on the project's overview."""
    project = member(request, project_id).project
    return ReviewCounts.taken_from(progress.counts(project), documents=document_counts.of_project(project))
