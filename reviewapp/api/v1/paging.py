"""Cursor paging by id: a late page costs what the first does, and new rows shift nothing."""

from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from django.db.models import Model, QuerySet
from django.http import HttpRequest
from ninja.pagination import CursorPagination
from pydantic import Field

from reviewapp.api.v1.schemas import Input, Output

MOST_ROWS = 1000

Row = TypeVar("Row", bound=Model)
Item = TypeVar("Item")

_PAGINATOR = CursorPagination(ordering=("pk",), max_page_size=MOST_ROWS)


class Paging(Input):
    page_size: int = Field(100, ge=1, le=MOST_ROWS)
    cursor: str | None = None
    """As a page's `next` or `previous` has it."""


class Page(Output, Generic[Item]):
    results: list[Item]
    next: str | None
    """The address of the next page. Null on the last."""
    previous: str | None


def page(
    request: HttpRequest, query: Paging, rows: QuerySet[Row], shape: Callable[[list[Row]], Iterable[Any]]
) -> dict[str, Any]:
    """Oldest first. `shape` gets a page's rows together, so that it can load what they need at once."""
    query.refuse_others(request.GET)
    wanted = CursorPagination.Input(page_size=query.page_size, cursor=query.cursor)
    found: dict[str, Any] = _PAGINATOR.paginate_queryset(rows, wanted, request)
    return found | {"results": list(shape(found["results"]))}


def each(shape: Callable[[Row], Item]) -> Callable[[list[Row]], Iterable[Item]]:
    return lambda rows: map(shape, rows)
