"""Find what one sentence claims: which groups of people were killed, and which injured.

The patterns here match strings of tags, which `toll_words` lists.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from tocsin.facts.toll_tags import Tagged
from tocsin.facts.toll_words import SIDES
from tocsin.facts.wording import phrases

Harm = Literal["killed", "injured"]


@dataclass(frozen=True)
class Claim:
    harm: Harm
    value: int | None  # None for "dozens"
    position: int  # of the word that names the harm
    side: str = ""
    is_total: bool = False
    is_counted: bool = True  # False for "a woman", who may be one of a number given elsewhere


@dataclass(frozen=True)
class _Group:
    start: int
    end: int
    value: int | None
    side: str
    is_counted: bool
    is_described: bool  # by a noun known to mean a person


_HARMS: dict[str, Harm] = {
    **dict.fromkeys("KkDT", "killed"),
    **dict.fromkeys("WvIJ", "injured"),
}
_REACH = 16  # words between a group and what befell it
_GROUP = re.compile(
    # A number and what it counts: "five", "two of the men", "three army and police officers".
    r"N(?:F[EA]?N?(?=[wn]{0,3}Q))?"
    r"(?:[wnYP]{0,5}[PQ]{1,4}(?:FEn{0,4}Q)?|n[nYFCE]{1,8}nQ|[wn]{1,2}C[wn]{1,2}Q|[wn]{0,2}Y+|n{0,3})"
    # No number: "dozens of villagers", "a young woman", "soldiers".
    r"|V(?:F?[wn]{0,3}Q+)?|[AE](?:[wnY]{0,4}[PQ]+)|A[wnY]{1,4}|[PQ]+"
)
_CUE = re.compile(r"[KWkvDIX]")  # a word for what befell someone
_INCLUDING = re.compile(r",?L[^KWkvDIBXSTJc.]*")  # ", including three children"
# What joins two groups of a list: "[a guard] at the bank and [a driver]".
_AND = re.compile(r"[wn]{0,3}(?:[FR][EA]?[wnY]{1,4}){0,2}(,?C|,)R?")
_BEFORE_OBJECT = re.compile(r"R?[wn]{0,3}|Cw")  # between a cue and the group after it
_OWN_VERB = re.compile(r"[wn]{0,2}[BS]")  # after a group that starts a clause of its own
# Between a group and the cue after it: no other cue, and at most one aside in commas.
_AFTER_SUBJECT = re.compile(r"[^KWkvDIXTJMGZc,.]*(?:,[^KWkvDIXTJ,.]*,)?[Bw]*")
_NAMED = re.compile(r"n(?:,[^KWkvDIX,.]{1,14},)?B{0,2}$")  # "Ana Ruiz, a nurse, was"
# "No one was killed or injured".
_ZERO = re.compile(r"Z[wQPBFcR]{0,3}?([kvDIH])(?:[OC]([kvDIH]))?")
_TOTAL_TO = frozenset(phrases("to at a para hasta reaches reached hits बढ़कर"))
_NOT_ASSERTED = frozenset(phrases("to not never could would will might t"))
_NEED_NUMBER = frozenset(phrases("death deaths lives bodies injury muertes mortes"))
_SINGULAR = frozenset(phrases("dies died muere murió morre morreu asesinado assassinado"))


def find_claims(sentence: Tagged) -> list[Claim]:
    """The claims of a sentence, in the order in which it makes them."""
    tags = _INCLUDING.sub(_hide_subset, sentence.tags)
    sentence = Tagged(
        [word for word, tag in zip(sentence.words, tags, strict=True) if tag != "_"],
        tags.replace("_", ""),
        sentence.language,
        sentence.text,
    )
    origins = [position for position, tag in enumerate(tags) if tag != "_"]
    claims = [*_totals(sentence), *_zeros(sentence), *_victims(sentence)]
    moved = [replace(claim, position=origins[claim.position]) for claim in claims]
    return sorted(moved, key=lambda claim: claim.position)


def _hide_subset(match: re.Match[str]) -> str:
    """Blank out "including three children", but not the clause that may follow it."""
    span, tags = match[0], match.string
    clause = re.split(
        r"[.c]|(?<=[kvDI])C(?=N)", tags[max(0, match.start() - _REACH) : match.start()]
    )[-1]
    # Commas on both sides, then the verb: "five people, including a child, were hurt".
    has_verb = _CUE.search(clause) and not tags.startswith(",B", match.end() - 1)
    ends_on_verb = tags[match.end() : match.end() + 1] in tuple("BkvDIX")
    keep = len(span)
    if has_verb:
        keep = span.rfind("C") if ends_on_verb and "C" in span else len(span.rstrip(",C"))
        if ends_on_verb and "C" not in span and "," in span[1:]:
            keep = span.rfind(",")
    elif closing := re.search(r"(?<=.),(?![NAV]|C[NAV][^,]*,)", span):
        keep = closing.end()
    return "_" * keep + span[keep:]


def _totals(sentence: Tagged) -> list[Claim]:
    """As in "the toll rose from 11 to 19" or "sobe para 19 o número de mortos"."""
    words, tags = sentence.words, sentence.tags
    claims = []
    for cue in re.finditer(r"[TJ](?=([^TJ.]{0,40}))", tags):
        start = cue.start()
        numbers = [start + 1 + found.start() for found in re.finditer(r"N(?![wn]?Y)", cue[1])]
        if earlier := re.search(r"NE?$", tags[max(0, start - 2) : start]):
            numbers = [start - len(earlier[0])]
        reached = [number for number in numbers if words[number - 1] in _TOTAL_TO]
        plain = [
            n
            for n in numbers
            if words[n - 1] not in ("from", "by") and not _CUE.search(tags, start, n)
        ]
        for number in islice(reached + plain, 1):
            claims.append(Claim(_HARMS[tags[start]], int(words[number]), start, is_total=True))
    return claims


def _zeros(sentence: Tagged) -> list[Claim]:
    claims = []
    for match in _ZERO.finditer(sentence.tags):
        nearby = sentence.words[match.start() : match.end() + 3]
        # "No word on casualties" is unknown, and the Hindi "कोई" only negates with "नहीं".
        unknown = {"immediate", "word", "information", "details"}.intersection(nearby[:3])
        if unknown or (sentence.language == "hi" and "नहीं" not in nearby):
            continue
        for tag in filter(None, match.groups()):
            harms: list[Harm] = ["killed", "injured"] if tag == "H" else [_HARMS[tag]]
            claims += [Claim(harm, 0, match.start()) for harm in harms]
    return claims


def _groups(sentence: Tagged) -> list[_Group]:
    groups = []
    for match in _GROUP.finditer(sentence.tags):
        span, (start, end) = match[0], match.span()
        if span[-1] == "Y" or (span[0] == "A" and "Y" in span and span[-1] not in "PQ"):
            continue
        if sentence.tags[end : end + 1] == "G" or sentence.words[end : end + 1] == ["'s"]:
            continue
        value = int(sentence.words[start]) if span[0] == "N" else 1
        vague = span[0] == "V" or (span[0] != "N" and span[-1] == "Q")
        side = SIDES.get(sentence.words[end - 1], "")
        is_counted = span[0] == "N" and (value != 1 or sentence.language == "en")
        is_described = span[-1] in "PQ" or span[0] == "V" or is_counted
        groups.append(_Group(start, end, None if vague else value, side, is_counted, is_described))
    return groups


def _victims(sentence: Tagged) -> list[Claim]:
    tags = sentence.tags
    groups = _groups(sentence)
    starts = [group.start for group in groups]
    # Each verb first takes its nearest group, so that no list runs into another verb's.
    owners: dict[int, int] = {}
    claims = []
    for cue in (match.start() for match in _CUE.finditer(tags)):
        following = bisect_right(starts, cue)
        index = _object(sentence, groups, following, cue, owners)
        if index is None and tags[cue] not in "KW":
            index = _subject(sentence, groups, following - 1, cue)
        if index is not None:
            owners.setdefault(index, cue)
        elif _is_one_named(sentence, cue):
            claims.append(Claim(_HARMS[tags[cue]], 1, cue, is_counted=False))
    for index, cue in sorted(owners.items()):
        members = _list_from(sentence, groups, index, cue, owners)
        owners |= dict.fromkeys(members, cue)
        if tags[cue] != "X" and (cue == 0 or sentence.words[cue - 1] not in _NOT_ASSERTED):
            claims += [
                Claim(
                    _HARMS[tags[cue]],
                    group.value,
                    cue,
                    group.side,
                    is_counted=group.is_counted or len(members) > 1,
                )
                for group in _without_restatement([groups[member] for member in members])
            ]
    return claims


def _object(
    sentence: Tagged, groups: list[_Group], index: int, cue: int, owners: dict[int, int]
) -> int | None:
    """The group after "killing", "killed" or "mueren"."""
    tags = sentence.tags
    if index == len(groups) or tags[cue] in "DI" or sentence.language == "hi":
        return None
    group = groups[index]
    gap = tags[cue + 1 : group.start]
    if gap.startswith("R") and sentence.words[cue + 1] not in ("a", "al"):
        return None
    if not _BEFORE_OBJECT.fullmatch(gap):
        return None
    if tags[cue] in "KW":
        return index
    if gap.strip("Rn") or (gap and group.is_counted and "n" in gap):
        return None
    if sentence.language == "en" and cue and tags[cue - 1] == "B":
        if sentence.words[cue - 1] not in ("has", "have", "had", "to have"):
            return None
    elif index and groups[index - 1].end == cue and index - 1 not in owners:
        # "Two killed five hurt" and "tres muertos", but not "two gunmen killed five".
        is_bare = tags[cue - 1] == "N" and groups[index - 1].is_counted
        if is_bare or re.match(r"[kvDI](?![NAV])", tags[group.end : group.end + 2]):
            return None
    return index


def _subject(sentence: Tagged, groups: list[_Group], nearest: int, cue: int) -> int | None:
    """The group before "were killed", "dead" or "की मौत"."""
    tags, hindi = sentence.tags, sentence.language == "hi"
    found = None
    for index in range(nearest, -1, -1):
        group = groups[index]
        gap = tags[group.end : cue]
        if len(gap) > _REACH:
            break
        if not _AFTER_SUBJECT.fullmatch(gap.replace("G", "") if hindi else gap):
            continue
        if hindi:
            return index if group.is_described or len(gap) <= 3 else None
        # Only a linking verb carries the harm past other words: "two guards at the bank died".
        linked = gap.endswith("B") or sentence.words[cue].startswith(("die", "mur", "morre"))
        if not linked and not re.fullmatch(r"[wn]{0,3}(?:F[wnY]{1,4}Q?)?S?|[EFR]{1,2}|Bw+", gap):
            continue
        if not (group.is_described or (linked and len(gap) <= 5)):
            continue
        if tags[cue] in "DI" and not group.is_counted and sentence.words[cue] in _NEED_NUMBER:
            continue
        found = index
        # "Two guards of the minister": a group after a preposition is seldom the subject.
        governed = re.search(r"[FR][En]{0,3}$", tags[max(0, group.start - 4) : group.start])
        if not governed and (group.is_counted or tags[group.start] in "AV" or found != nearest):
            break
        if group.is_counted and not linked:
            break
        if not governed and not re.fullmatch(
            r"[wnYFE]*", tags[groups[index - 1].end : group.start]
        ):
            break
    return found


def _is_one_named(sentence: Tagged, cue: int) -> bool:
    """As in "Ana Ruiz was shot dead" or "the strike killed Ana Ruiz"."""
    tags, words = sentence.tags, sentence.words
    if tags[cue] in "XI" or words[cue] in _NEED_NUMBER:
        return False
    if tags[cue] in "Kk" and tags.startswith("nn", cue + 1):
        return not words[cue + 2].endswith("s") and tags.count("w") > 0
    singular = words[cue] in _SINGULAR or bool(
        {"is", "was", "has"} & set(words[max(0, cue - 2) : cue])
    )
    return singular and bool(_NAMED.search(tags, max(0, cue - _REACH), cue))


def _list_from(
    sentence: Tagged, groups: list[_Group], first: int, cue: int, owners: dict[int, int]
) -> list[int]:
    """Extend a group, away from its verb, over "a policeman, a guard and two civilians"."""
    tags = sentence.tags
    step = 1 if groups[first].start > cue else -1
    members = [first]
    complete = 1  # a list needs its "and": commas alone also part clauses
    while 0 <= (index := members[-1] + step) < len(groups) and index not in owners:
        left, right = sorted((index, members[-1]))
        group = groups[index]
        joint = _AND.fullmatch(tags, groups[left].end, groups[right].start)
        if not joint or not group.is_described:
            break
        if step == 1 and _OWN_VERB.match(tags, group.end):
            break
        if step == -1 and (
            (complete == 1 and joint[1] == "," and sentence.language != "hi")
            or (group.start and tags[group.start - 1] == "R" and not group.is_counted)
            or (tags[group.end - 1] == "N" and "R" in joint[0])
            or (group.value is None and tags[group.start] != "V")
            or (complete == 1 and joint[1] == ",C" and tags[group.start - 1 : group.start] != ",")
        ):
            break
        members.append(index)
        if "C" in joint[1] or (step == -1 and complete > 1):
            complete = len(members)
    return sorted(members[:complete])


def _without_restatement(groups: list[_Group]) -> list[_Group]:
    """Count "three people, a man and two boys" as three."""
    first, *rest = groups
    if len(rest) > 1 and not first.side and first.value == sum(group.value or 0 for group in rest):
        return [first]
    return groups
