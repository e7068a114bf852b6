"""The registry of types, and the emerging ones that await a decision."""

from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from tocsin.errors import TocsinError
from tocsin.schemas.event import EventFilter, Move
from tocsin.web.desk import Desk, TheDesk
from tocsin.web.rendering import render

router = APIRouter(include_in_schema=False)


class Draft(BaseModel):
    """A type as it stands in a form. `candidate` is the id of an emerging type's alert."""

    action: Literal["preview", "add", "dismiss", "remove"] = "preview"
    candidate: str = ""
    name: str = ""
    phrases: str = ""  # one a line


@router.get("/types")
def types(desk: TheDesk) -> Response:
    return _page(desk)


@router.post("/types")
def change_types(desk: TheDesk, draft: Annotated[Draft, Form()]) -> Response:
    try:
        with desk.retyping:
            moves = _apply(desk, draft)
    except TocsinError as error:
        return _page(desk, draft, error=str(error))
    if draft.action == "preview":
        return _page(desk, draft, moves=moves)
    anchor = f"type-{quote(draft.name.strip())}" if draft.action == "add" else "main"
    return RedirectResponse(f"/types#{anchor}", 303)


def _apply(desk: Desk, draft: Draft) -> list[Move]:
    monitor, name, dry_run = desk.monitor, draft.name.strip(), draft.action == "preview"
    phrases = [line for line in draft.phrases.splitlines() if line.strip()]
    if draft.action == "dismiss":
        monitor.dismiss_type(draft.candidate)
        return []
    if draft.action == "remove":
        return monitor.remove_type(name)
    if draft.candidate:
        return monitor.accept_type(draft.candidate, name=name, phrases=phrases, dry_run=dry_run)
    return monitor.add_type(name, phrases, dry_run=dry_run)


def _page(
    desk: Desk,
    draft: Draft | None = None,
    *,
    moves: list[Move] | None = None,
    error: str | None = None,
) -> Response:
    candidates = desk.monitor.emerging_types()
    return render(
        "types.html",
        422 if error else 200,
        candidates=candidates,
        examples=desk.examples(candidates),
        kinds=sorted(desk.monitor.types(), key=lambda kind: kind.builtin),
        counts=desk.store.overview(EventFilter(unclassified=True)).types,
        draft=draft,
        moves=moves,
        error=error,
    )
