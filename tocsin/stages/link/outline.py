"""Enough of an event to tell, without reading its reports, that a new report cannot join it."""

import zlib

import numpy as np

from tocsin.schemas.vector import unpack
from tocsin.stages.geography import nearness
from tocsin.stages.link.matching import WEIGHTS, likeness
from tocsin.stages.link.profile import Profile

_SLOTS = 2**14
# How much more like a report an event's closest story may be than its centre is.
_SPREAD = 0.2
# An edited article shares at least this much with the event of its first version.
_LEAST_EDIT_WORDS = 0.1


class Outline:
    """Words are kept as hashes. Two that collide can only make an event look more alike."""

    __slots__ = ("languages", "scene", "slots", "story", "tolls", "weights")

    def __init__(self, profile: Profile) -> None:
        self.languages = tuple(profile.languages)
        self.scene = profile.verdict.scene
        self.story = profile.embedding.story
        self.tolls = (*profile.killed, *profile.injured)
        self.slots = np.array([zlib.crc32(t.encode()) % _SLOTS for t in profile.terms], np.uint16)
        self.weights = np.array(list(profile.terms.values()), np.float32)
        self.weights /= np.linalg.norm(self.weights) or 1


def within_reach(own: Outline, others: dict[str, Outline]) -> list[str]:
    """Those with an affinity above zero, if all that an outline leaves out is in their favour."""
    story, words = unpack(own.story), np.bincount(own.slots, own.weights, _SLOTS)

    def ceiling(other: Outline) -> float:
        shared_words = float(words.take(other.slots) @ other.weights)
        best_case = {
            "bias": 1,
            **likeness(float(story @ unpack(other.story)) + _SPREAD / 2, shared_words),
            "other_language": set(own.languages).isdisjoint(other.languages),
            nearness(own.scene, other.scene): 1,
            "same_day": 1,
            "same_toll": sum(toll in other.tolls for toll in own.tolls),
            "same_article": shared_words > _LEAST_EDIT_WORDS,
        }
        return sum(WEIGHTS[name] * value for name, value in best_case.items())

    return [event_id for event_id, other in others.items() if ceiling(other) > 0]
