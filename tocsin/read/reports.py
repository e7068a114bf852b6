"""Puts together the report of one story."""

import datetime as dt
from typing import Literal

from tocsin.places.resolver import Mention, Place
from tocsin.read.draft import Draft
from tocsin.read.embedding import Embedded
from tocsin.read.roles import parties, relations
from tocsin.read.scenes import scene_of
from tocsin.read.stories import Story
from tocsin.read.tolls import Figure, count, late_deaths, toll, toll_words
from tocsin.schemas.base import digest
from tocsin.schemas.event import Citation, Fact
from tocsin.schemas.report import Mark, Report, Scene, Typing
from tocsin.schemas.spans import Quote
from tocsin.stages.families import UNREST
from tocsin.text.terms import sketch, terms

_CONTEXT_LENGTH = 2500
_LIKELY = 0.5
_LEAST_MARK = 0.4
_MORNING = dt.timedelta(hours=10)
_LEAST_ARTICLE = 4  # sentences; a shorter item is a flash, and tells of the hour just past
_ROUND_UP_SHARE = 0.5  # of an article's sentences


def build_report(story: Story, embedded: Embedded, typing: Typing) -> Report:
    draft, indices, article = story.draft, story.indices, story.draft.article
    current = [index for index in indices if draft.readings[index].current >= _LIKELY]
    first = next(iter(current), indices[0])
    day, located = draft.day(indices), draft.locate(indices)
    if not located or located[0].precision == "country":
        located = _at_dateline(story, typing) or located
    killed, injured = (_toll(story, role) for role in ("killed", "injured"))
    more, words = late_deaths(draft, indices), toll_words(draft, indices)
    attackers, crowd = count(draft, indices, "attackers_killed"), count(draft, indices, "crowd")
    actors, targets = parties(draft, indices, "actor"), parties(draft, indices, "target")
    # Each of these is a value and the sentence that gives it.
    sources: dict[Fact, tuple[object, int | None] | Figure | None] = {
        "type": (None, first),
        "date": day,
        "place": located,
        "killed": killed or more,
        "injured": injured,
        "killed_words": words,
        "attackers_killed": attackers,
        "actors": next(iter(actors), None),
        "targets": next(iter(targets), None),
        "crowd": crowd,
    }
    # Outlets give a wire story headlines of their own.
    body = [draft.texts[i] for i in indices if draft.sentences[i].field == "text"]
    headline = " ".join(each.text for each in draft.sentences if each.field == "title")
    is_about = story.leads and story.is_sole
    return Report(
        id=digest(article.revision, str(indices[0])),
        article=Citation(
            id=article.id,
            key=article.key,
            url=article.url,
            source=article.source,
            title=headline or None,
            published=article.published,
            lang=article.lang,
        ),
        outlet=article.outlet,
        seen=draft.arrival.seen,
        summary=story.summary,
        sentences=[
            Quote(**sentence.span().model_dump(), field=sentence.field, article=draft.name)
            for sentence in (draft.sentences[index] for index in indices)
        ],
        day=day[0].date if day and day[0].exact else None,
        spoken=_spoken(story, scene_of(located)),
        scene=scene_of(located),
        scene_stated=bool(located and located[1] is not None),
        incident_sentences=len(current),
        news=round(story.news, 3),
        headline_news=round(draft.readings[first].news, 3),
        background=round(max(reading.background for reading in story.readings[:2]), 3),
        in_passing=not story.leads and not _is_round_up(draft),
        filtered=draft.arrival.keep_all,
        killed=killed.value if killed else None,
        injured=injured.value if injured else None,
        more_killed=more.value if more else None,
        killed_words=words[0] if words else None,
        attackers_killed=attackers.value if attackers else None,
        crowd=crowd.value if crowd else None,
        actors=[party for party, _ in actors],
        targets=[party for party, _ in targets],
        evidence={
            fact: indices.index(source[1])
            for fact, source in sources.items()
            if source and source[1] is not None
        },
        marks=_marks(story),
        causes=relations(draft, indices, "cause"),
        consequences=relations(draft, indices, "effect"),
        terms=terms(" ".join(story.texts)),
        context=terms(" ".join(draft.texts)[:_CONTEXT_LENGTH]) if is_about else {},
        sketch=sketch(" ".join(body or story.texts)),
        typing=typing,
        **embedded.fields,
    )


def _marks(story: Story) -> list[Mark]:
    marks = []
    for number, index in enumerate(story.indices):
        sentence = story.draft.sentences[index]
        for tag in story.draft.readings[index].tags if index in story.draft.readings else ():
            if tag.chance >= _LEAST_MARK:
                span, start = sentence.span(tag.extent), sentence.origins[0]
                marks.append(Mark(tag.role, number, span.start - start, span.end - start))
    return marks


def _toll(story: Story, role: Literal["killed", "injured"]) -> Figure | None:
    """The headline of an article on several incidents often adds them up."""
    body = [index for index in story.indices if story.draft.sentences[index].field == "text"]
    own = None if story.is_sole else toll(story.draft, body, role)
    return own or toll(story.draft, story.indices, role)


def _at_dateline(story: Story, typing: Typing) -> tuple[Place, None] | None:
    """A report of a protest that names no town was mostly written in that town."""
    hints = story.draft.hints
    if not (hints.dateline and story.leads and next(iter(typing.scores), "") in UNREST):
        return None
    named = story.draft.locate(story.indices, named=True)
    mention = Mention(hints.dateline, 0, len(hints.dateline), 1)
    place = story.draft.resources.places.resolve([mention], hints)
    is_apart = named and place and named[0].country != place.country
    return (place._replace(guessed=True), None) if place and not is_apart else None


def _spoken(story: Story, scene: Scene | None) -> dt.date | None:
    """A morning paper tells of yesterday, which only its hour or a speaker's day shows."""
    draft = story.draft
    if not draft.published:
        return None
    days = (draft.recent_days(index) for index in sorted({*story.indices[:3], *draft.opening}))
    day = next((max(each) for each in days if each), None)
    if day and (draft.published - day).days <= 2:
        return day
    time = draft.article.published
    if not time or time.time() == dt.time() or len(draft.texts) < _LEAST_ARTICLE:
        return None
    # Many feeds give every time in UTC, so the hour at the scene is reckoned from its longitude.
    if not time.utcoffset() and scene and scene.lon is not None:
        time += dt.timedelta(hours=scene.lon / 15)
    elif not time.utcoffset():
        return None
    return (time - _MORNING).date() if (time - _MORNING).date() < draft.published else None


def _is_round_up(draft: Draft) -> bool:
    told = sum(reading.news >= _LIKELY for reading in draft.readings.values())
    return told >= _ROUND_UP_SHARE * len(draft.texts)
