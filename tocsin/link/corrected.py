"""Lays a review over what an event's reports say, and finds where later news disagrees."""

from collections.abc import Iterator
from typing import Any, Literal

from tocsin.link.settle import Consensus
from tocsin.link.titles import choose_title, plain_title
from tocsin.schemas.event import Event, Location, TollChange
from tocsin.schemas.report import LEAST_NEWS, Report, Scene
from tocsin.schemas.review import Doubt, Facts, Review, arrival_of
from tocsin.schemas.spans import Cause, Span
from tocsin.stages.geography import APART, FINENESS, nearness

_PLAIN = ("type", "date", "killed", "killed_words", "injured", "attackers_killed", "crowd")
_PARTIES = ("actors", "targets")
_BY_A_PERSON = "review"  # stands where a toll or a cause would name its article


def news_facts(consensus: Consensus) -> Facts:
    """The main facts, as the reports alone give them."""
    return Facts(
        type=consensus.type,
        date=consensus.stated_day,
        place=consensus.scene,
        killed=consensus.killed.value,
        injured=consensus.injured.value,
    )


def main_facts(consensus: Consensus, review: Review | None) -> Facts:
    """The main facts, as they are published."""
    news = news_facts(consensus).given
    fixed = locked(review, consensus.scene) if review else {}
    return Facts(**{name: fixed.get(name, value) for name, value in news.items()})


def locked(review: Review, scene: Scene | None) -> dict[str, Any]:
    """The facts that news cannot change. It may still name the town in a confirmed district."""
    held = review.held.given
    if scene and (area := review.held.place):
        is_finer = FINENESS[scene.precision] > FINENESS[area.precision]
        if is_finer and nearness(scene, area) == f"same_{area.precision}":
            del held["place"]
    return held | review.edited.given


def as_corrected(report: Report, review: Review) -> Report:
    """The report as it would have been read rightly, for other news to be compared with."""
    edited, update = review.edited, dict[str, Any]()
    if edited.place:
        update |= {"scene": edited.place, "scene_stated": True}
    if edited.date:
        update["day"] = edited.date
    if edited.type:
        update["typing"] = report.typing.model_copy(
            update={"scores": {edited.type: 1.0}, "fit": 1, "added": {}}
        )
    if "killed" in edited.given:
        update["killed"] = edited.killed
    return report.model_copy(update=update)


def corrected(event: Event, consensus: Consensus, review: Review) -> Event:
    fixed = locked(review, consensus.scene)
    scene = fixed.get("place", consensus.scene)
    update = {name: fixed[name] for name in (*_PLAIN, *_PARTIES) if name in fixed}
    overruled = {name for name, value in update.items() if value != getattr(event, name)}
    if scene != consensus.scene:
        update |= _located(scene)
        overruled.add("place")
    if "date" in fixed:
        update["date_inferred"] = False
    if "causes" in fixed:
        update["causes"] = [_relation(text, "cause", consensus) for text in fixed["causes"]]
    if "consequences" in fixed:
        phrases = fixed["consequences"]
        update["consequences"] = [_relation(text, "effect", consensus) for text in phrases]
    kind, killed = fixed.get("type", event.type), fixed.get("killed", event.killed)
    if "attackers_killed" not in fixed and (event.attackers_killed or 0) > (killed or 0):
        update["attackers_killed"] = None
        overruled.add("attackers_killed")
    if "type" in fixed:
        update["builtin_type"] = consensus.narrowed_by(kind)
    titled = choose_title(consensus.news, kind, killed)
    tolls: tuple[Literal["killed", "injured"], ...] = ("killed", "injured")
    update |= {
        "title": fixed.get("title") or (titled[0] if titled else plain_title(kind, scene, killed)),
        "evidence": {fact: each for fact, each in event.evidence.items() if fact not in overruled},
        "toll_history": event.toll_history
        + [
            TollChange(field=name, value=fixed[name] or 0, published=None, article=_BY_A_PERSON)
            for name in tolls
            if name in overruled
        ],
        "edited": list(dict.fromkeys(name.removesuffix("_words") for name in review.edited.given)),
        "reviewed": review.time,
    }
    if review.decision:
        update |= {"status": review.decision, "confidence": float(review.decision == "confirmed")}
    return event.model_copy(update=update)


def doubts(consensus: Consensus, review: Review) -> list[Doubt]:
    """What has changed since an event was confirmed. Nothing brings a rejected one back."""
    if review.decision != "confirmed":
        return []
    found = {"source": Doubt(field="source")} if review.retracted > review.decided else {}
    edited, then = review.edited.given, review.news.given
    for name, value in news_facts(consensus).given.items():
        olds = [then[name], *([review.held.given[name]] if name in review.held.given else [])]
        if name not in edited and value is not None and not any(_same(value, o) for o in olds):
            found[name] = Doubt(field=name, news=Facts(**{name: value}))
    seen = set(review.arrivals)
    for report in consensus.reports:
        if edited and arrival_of(report) not in seen:
            for name, value in _disagreements(report, review.edited):
                news = Facts(**{name: value})
                found[name] = Doubt(field=name, news=news, article=report.article.key)
    return list(found.values())


def _same(one: object, other: object) -> bool:
    if isinstance(one, Scene) and isinstance(other, Scene):
        return one.precision == other.precision and nearness(one, other) == f"same_{one.precision}"
    return one == other


def _disagreements(report: Report, edited: Facts) -> Iterator[tuple[str, object]]:
    given = edited.given
    if "killed" in given and report.more_killed and report.killed is None:
        yield "killed", (edited.killed or 0) + report.more_killed
    if report.news < LEAST_NEWS:
        return
    stated = {
        "type": report.typing.type,
        "date": report.day,
        "killed": report.killed,
        "injured": report.injured,
        "attackers_killed": report.attackers_killed,
        "crowd": report.crowd,
    }
    for name, value in stated.items():
        if name in given and value is not None and value != (given[name] or 0):
            yield name, value
    if report.scene_stated and nearness(report.scene, edited.place) in APART:
        yield "place", report.scene
    for role in _PARTIES:
        groups = {party.group for party in getattr(report, role)} - {None}
        if role in given and groups and groups.isdisjoint(party.group for party in given[role]):
            yield role, getattr(report, role)


def _located(scene: Scene | None) -> dict[str, Any]:
    if not scene:
        return dict.fromkeys(["country", "region", "district", "place", "precision", "location"])
    lat, lon = scene.lat, scene.lon
    return {
        "country": scene.country,
        "region": scene.region_name,
        "district": scene.district,
        "place": scene.town,
        "precision": scene.precision,
        "location": None if lat is None or lon is None else Location(lat=lat, lon=lon),
    }


def _relation(phrase: str, side: Literal["cause", "effect"], consensus: Consensus) -> Cause:
    """A typed phrase points into the first sentence that has it, or else into nothing."""
    for report in consensus.reports:
        for each in report.causes if side == "cause" else report.consequences:
            if getattr(each, side).text == phrase:
                return each
    quotes = (quote for report in consensus.reports for quote in report.sentences)
    quote = next((each for each in quotes if phrase in each.text), None)
    start = quote.start + quote.text.index(phrase) if quote else 0
    own = Span(start=start, end=start + len(phrase) if quote else 0, text=phrase)
    rest = Span(start=start, end=start, text="")
    return Cause(
        cause=own if side == "cause" else rest,
        effect=rest if side == "cause" else own,
        field=quote.field if quote else "text",
        article=quote.article if quote else _BY_A_PERSON,
    )
