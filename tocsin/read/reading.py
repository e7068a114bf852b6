"""Chooses the passages that are worth the reader's time, and has it read them."""

from collections.abc import Iterator, Sequence
from itertools import islice

from tocsin.read.detection import WORTH_READING, Detector
from tocsin.read.draft import Draft
from tocsin.stages.protocols import Models
from tocsin.text.passages import passage, window

_LIKELY = 0.5
_MOST_PASSAGES = 5  # in a row, from the opening on
_MOST_LATER = 40  # sentences of one article that the detector reads after the opening
_LATER_SENTENCES = 3  # in a passage that such a sentence begins

_Choice = tuple[Draft, list[int]]


def read_drafts(drafts: Sequence[Draft], models: Models, detector: Detector) -> None:
    """Fill in each draft's `detected` and `readings`."""
    promising = [draft for draft in drafts if draft.is_wanted or _may_lead(draft, models)]
    openings = detector.read(draft.summary(draft.opening) for draft in promising)
    firsts = []
    for draft, detected in zip(promising, openings, strict=True):
        draft.detected = detected
        if draft.is_wanted or detected.incident >= WORTH_READING:
            firsts.append((draft, window(draft.texts)))
    _read(firsts, models)
    for draft, _ in firsts:
        draft.refresh(0)
    # The village, the rest of the toll and a second incident often come just after the opening.
    going = [draft for draft, _ in firsts if _leads_with_conflict(draft)]
    for _ in range(_MOST_PASSAGES - 1):
        going = [draft for draft in going if len(draft.readings) < len(draft.texts)]
        _read([(draft, window(draft.texts, len(draft.readings))) for draft in going], models)
        going = [draft for draft in going if _runs_on(draft)]
    _read(list(_later_passages(drafts, models, detector)), models)


def _may_lead(draft: Draft, models: Models) -> bool:
    """The headline is tried alone too, since a long lead can drown it."""
    [passed] = models.passes_gate([draft.summary(draft.opening)], wide=True)
    return passed or models.passes_gate(draft.texts[:1])[0]


def _leads_with_conflict(draft: Draft) -> bool:
    return any(each.news * (1 - each.accident) >= _LIKELY for each in draft.readings.values())


def _runs_on(draft: Draft) -> bool:
    """Whether it is a round-up that was still telling of incidents where the reader stopped."""
    readings = [draft.readings[index] for index in sorted(draft.readings)]
    is_round_up = any(
        each.shared >= _LIKELY or each.opens * each.news >= _LIKELY for each in readings
    )
    return is_round_up and any(each.news >= _LIKELY for each in readings[-3:])


def _later_passages(
    drafts: Sequence[Draft], models: Models, detector: Detector
) -> Iterator[_Choice]:
    """Further down, an incident is news only if its sentence names a day of the last week."""
    dated = [(draft, i) for draft in drafts for i in islice(_dated(draft, models), _MOST_LATER)]
    readings = detector.read(draft.texts[index] for draft, index in dated)
    covered: dict[Draft, int] = {}
    for (draft, index), reading in zip(dated, readings, strict=True):
        if reading.conflict >= _LIKELY and index > covered.get(draft, -1):
            indices = window(draft.texts, index)[: 1 + _LATER_SENTENCES]
            covered[draft] = indices[-1]
            yield draft, indices


def _dated(draft: Draft, models: Models) -> Iterator[int]:
    unread = range(len(draft.readings), len(draft.texts))
    for index, passed in zip(unread, models.passes_gate(draft.texts_at(unread)), strict=True):
        if passed and draft.recent_days(index):
            yield index


def _read(choices: Sequence[_Choice], models: Models) -> None:
    passages = [passage(draft.texts, indices) for draft, indices in choices]
    for (draft, indices), readings in zip(choices, models.read_passages(passages), strict=True):
        # The headline comes with every passage, and counts as it was first read.
        draft.readings = dict(zip(indices, readings, strict=True)) | draft.readings
