"""Reads the facts of one incident from its sentences."""

from collections.abc import Sequence

from tocsin.facts.tolls import read_toll
from tocsin.schemas.base import digest
from tocsin.schemas.event import Citation, Fact
from tocsin.schemas.report import Embedding, Report, Typing
from tocsin.schemas.spans import Cause, Quote
from tocsin.stages.analyse.draft import Draft
from tocsin.stages.wording import sketch, terms

_CONTEXT_LENGTH = 2500


def build_report(
    draft: Draft, indices: Sequence[int], embedding: Embedding, typing: Typing, causes: list[Cause]
) -> Report:
    article, texts = draft.article, draft.texts_at(indices)
    toll, day, place = read_toll(texts), draft.day(indices), draft.locate(indices)
    witnesses: dict[Fact, int | None] = {
        "type": next((n for n, index in enumerate(indices) if draft.tells_incident(index)), 0),
        "date": day[1] if day else None,
        "place": indices.index(place[1]) if place and place[1] in indices else None,
        "killed": toll.killed.sentence if toll.killed else None,
        "injured": toll.injured.sentence if toll.injured else None,
    }
    # Outlets give a wire story headlines of their own.
    body = [draft.texts[i] for i in indices if draft.sentences[i].field == "text"]
    return Report(
        id=digest(article.revision, str(indices[0])),
        article=Citation(
            id=article.id,
            key=article.key,
            url=article.url,
            source=article.source,
            title=article.title or None,
            published=article.published,
            lang=article.lang,
        ),
        outlet=article.outlet,
        seen=draft.arrival.seen,
        summary=draft.summary(indices),
        sentences=[
            Quote(**sentence.span().model_dump(), field=sentence.field, article=draft.name)
            for sentence in (draft.sentences[index] for index in indices)
        ],
        day=day[0].date if day and day[0].exact else None,
        scene=place[0] if place else None,
        scene_stated=any(map(draft.scene, indices)),
        telling=sum(map(draft.tells_incident, indices)),
        in_passing=draft.is_aside(indices),
        filtered=draft.arrival.keep_all,
        killed=toll.killed.value if toll.killed else None,
        injured=toll.injured.value if toll.injured else None,
        evidence={fact: index for fact, index in witnesses.items() if index is not None},
        causes=causes,
        terms=terms(" ".join(texts)),
        context=terms(" ".join(draft.texts)[:_CONTEXT_LENGTH]) if draft.is_about(indices) else {},
        sketch=sketch(" ".join(body or texts)),
        embedding=embedding,
        typing=typing,
    )
