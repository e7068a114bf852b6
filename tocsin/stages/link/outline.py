"""Enough of an event to tell, without reading its reports, that a new report cannot join it."""

from tocsin.schemas.vector import unpack
from tocsin.stages.geography import nearness
from tocsin.stages.link.matching import WEIGHTS, likeness
from tocsin.stages.link.profile import Profile

# How much more like a report an event's closest story may be than its centre is.
_SPREAD = 0.2
# An edited article shares at least this much with the event of its first version.
_LEAST_EDIT_WORDS = 0.1


class Outline:
    __slots__ = ("context", "is_in_passing", "languages", "scene", "story", "terms", "tolls")

    def __init__(self, profile: Profile) -> None:
        self.languages = tuple(profile.languages)
        self.scene = profile.verdict.scene
        self.story = profile.embedding.story
        self.tolls = (*profile.killed, *profile.injured)
        self.is_in_passing = profile.is_in_passing
        self.terms, self.context = profile.hashed


def within_reach(own: Outline, others: dict[str, Outline]) -> list[str]:
    """Those with an affinity above zero, if all that an outline leaves out is in their favour."""
    story, terms, context = unpack(own.story), own.terms.spread(), own.context.spread()

    def ceiling(other: Outline) -> float:
        meaning = float(story @ unpack(other.story)) + _SPREAD / 2
        words = other.terms.similarity(terms)
        best_case = {
            "bias": 1,
            **likeness(meaning, words, other.context.similarity(context)),
            "other_language": set(own.languages).isdisjoint(other.languages),
            "in_passing": own.is_in_passing or other.is_in_passing,
            nearness(own.scene, other.scene): 1,
            "same_day": 1,
            "same_toll": sum(toll in other.tolls for toll in own.tolls),
            "same_article": words > _LEAST_EDIT_WORDS,
        }
        return sum(WEIGHTS[name] * value for name, value in best_case.items())

    return [event_id for event_id, other in others.items() if ceiling(other) > 0]
