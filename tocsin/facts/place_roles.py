"""Judge from the words around a place name whether it is the scene of what is told."""

from dataclasses import dataclass

from tocsin.facts.gazetteer import Kind
from tocsin.facts.place_mentions import Mention, Sentence
from tocsin.facts.place_names import is_devanagari
from tocsin.facts.place_words import WORDS

# How strongly each use of a name says "it happened here".
AT = 1.0  # in Jos
TARGET = 0.8  # drones hit Odesa
NEARBY = 0.6  # 20 km south of Jos
ATTRIBUTE = 0.4  # the Baidoa market bombing; the least that can name a scene
BARE = 0.15
ELSEWHERE = 0.05  # Moscow said; flown to a hospital in Nairobi

_NEAR_KM = 50
_REACH = 12
_DESCRIPTION = (
    WORDS["article"] | WORDS["direction"] | WORDS["modifier"] | WORDS["town"] | WORDS["region"]
)
_TOWN_LABEL = WORDS["article"] | WORDS["town"] | WORDS["modifier"]
_SETTING = WORDS["town"] | WORDS["region"]
_VIOLENCE = (WORDS["incident"] | WORDS["target"]) - {"on", "over", "into"}
_BEARINGS = WORDS["direction"] | WORDS["modifier"] | WORDS["region"]
_ATTRIBUTED = WORDS["incident"] | WORDS["venue"] | _SETTING


@dataclass(frozen=True)
class Role:
    weight: float
    wants: Kind | None = None  # TOWN after "city of", REGION before "province"
    distant: bool = False  # "400 km south of Jos" gives only the country


def role_of(sentence: Sentence, mention: Mention) -> Role:
    if mention.embedded or _names_road(sentence, mention):
        return Role(ELSEWHERE)
    if is_devanagari(mention.key):
        return Role(_hindi_weight(sentence, mention), _wanted(sentence, mention))
    if all(entry.kind is Kind.DEMONYM for entry in mention.entries):
        return Role(_demonym_weight(sentence, mention))
    if (distant := _bearing(sentence, mention)) is not None:
        return Role(NEARBY, _wanted(sentence, mention), distant)
    weight = _weight(sentence, mention)
    if ELSEWHERE < weight < NEARBY and _is_situated(sentence, mention):
        weight = NEARBY
    return Role(weight, _wanted(sentence, mention))


def points_home(sentence: Sentence) -> str | None:
    """The word, "here", "city" or "capital", by which a sentence gives its scene unnamed."""
    for position, (_, key) in enumerate(sentence.tokens):
        before, after = sentence.key(position - 1), sentence.key(position + 1)
        if key in ("here", "aqui", "यहां") and position > 0:
            return "here"
        if key in ("शहर", "राजधानी") and after in WORDS["hindi_at"] | WORDS["hindi_of"]:
            return "city"
        if key in ("जिला", "जिले") and position == 0:
            return "city"
        if key == "city" and after in WORDS["civic"] and before in ("", "the"):
            return "city"
        if key in ("city", "ciudad", "cidade", "capital") and after not in WORDS["of"]:
            definite = before in ("the", "this", "la", "esta", "na", "nesta", "da")
            definite = definite or (key == "capital" and _follows_nation(sentence, position))
            located = sentence.keys(position - 4, position) & (WORDS["at"] | {"nesta"})
            named = sentence.is_name(position + 1 + (after == ","))
            if definite and located and not named:
                return "capital" if key == "capital" else "city"
    return None


def _follows_nation(sentence: Sentence, position: int) -> bool:
    """Whether "Omani" or "Oman's" comes right before this word."""
    end = position - (sentence.key(position - 1) == "'s")
    return any(
        mention.end == end and any(entry.kind >= Kind.COUNTRY for entry in mention.entries)
        for mention in sentence.mentions
    )


def _names_road(sentence: Sentence, mention: Mention) -> bool:
    """Whether this is "Syria Street" or "the Mandalay highway", but not "a Chicago street"."""
    if sentence.key(mention.start - 1) in WORDS["road_before"]:
        return True
    if sentence.key(mention.end) not in WORDS["road"]:
        return False
    if is_devanagari(mention.key) or sentence.key(mention.start - 1) == "the":
        return True
    return not sentence.title_case and sentence.is_name(mention.end)


def _is_situated(sentence: Sentence, mention: Mention) -> bool:
    """Whether the writer stops to say where this is, as in "Gao, in the north of Mali"."""
    end = mention.end
    return (
        sentence.key(end) == ","
        and sentence.key(end + 1) in WORDS["at"]
        and bool(sentence.keys(end + 2, end + 5) & _BEARINGS)
    )


def _wanted(sentence: Sentence, mention: Mention) -> Kind | None:
    labels = [sentence.key(mention.end)] if sentence.language == "en" else []
    if sentence.key(mention.start - 1) in WORDS["of"]:
        label = sentence.key(mention.start - 2)
        # "The Shaab district of Baghdad" is in the city, and "the capital of Borno" is no town.
        if label not in ("district", "districts", "capital") or not (
            label == "capital" or sentence.is_name(mention.start - 3)
        ):
            labels.append(label)
    if labels == ["village"] and any(entry.kind is Kind.REGION for entry in mention.entries):
        return Kind.REGION  # "a Katsina village"
    for label in labels:
        if label in WORDS["region"]:
            return Kind.REGION
        if label in WORDS["town"] and label not in ("capital", "village", "गांव"):
            return Kind.TOWN
    return None


def _weight(sentence: Sentence, mention: Mention) -> float:
    after = sentence.key(mention.end)
    cue = _cue_position(sentence, mention.start)
    word = sentence.key(cue)
    between = sentence.keys(cue + 1, mention.start)
    if _is_attribution(sentence, mention):
        return ELSEWHERE
    if after in WORDS["says"]:
        return ATTRIBUTE if word in WORDS["at"] else ELSEWHERE
    if after in ("border", "frontier") or word in ("frontera", "fronteira"):
        return BARE
    is_country = any(entry.kind is Kind.COUNTRY for entry in mention.entries)
    if is_country and after in WORDS["weapon"]:
        return BARE  # "in a U.S. airstrike"
    if word in WORDS["at"] or (word in WORDS["target"] and sentence.key(cue - 1) != "ban"):
        if _is_elsewhere(sentence, cue):
            return ELSEWHERE
        if word in ("near", "outside", "cerca", "perto"):
            return TARGET
        return AT if word in WORDS["at"] else TARGET
    if word == "to" and (
        sentence.key(cue - 1) in ("close", "next")
        or (not is_country and sentence.keys(cue - 8, cue) & WORDS["sent"])
    ):
        return ELSEWHERE if _is_elsewhere(sentence, cue) else NEARBY
    if between & WORDS["of"] and between & _DESCRIPTION - WORDS["article"]:
        return ATTRIBUTE if word in WORDS["away"] else NEARBY
    if word in WORDS["away"] and after not in _ATTRIBUTED:
        return ELSEWHERE
    if between & WORDS["of"] and after not in _ATTRIBUTED:
        if word in WORDS["person"] or word in WORDS["says"]:
            return BARE
        if sentence.language != "en" and sentence.keys(cue - 3, cue) & WORDS["at"]:
            return ELSEWHERE if _is_elsewhere(sentence, cue) else NEARBY  # "en un bar de Celaya"
        return ATTRIBUTE if word in _ATTRIBUTED or word == "control" else BARE
    if cue < 0 and after == ":":
        return TARGET
    if after in _SETTING:
        return NEARBY
    # In "Israel strikes" or "Russia attacks" the country is the attacker.
    if is_country and after in WORDS["target"] and (cue < 0 or after.endswith("s")):
        return ELSEWHERE
    following = sentence.keys(mention.end, mention.end + (1 if after in ("and", ",") else 2))
    return ATTRIBUTE if after in _ATTRIBUTED or following & WORDS["incident"] else BARE


def _cue_position(sentence: Sentence, start: int) -> int:
    """Step back over "Nigeria's northern city of" or "Kuru village," to the governing word."""
    position = start - 1
    while position >= max(0, start - _REACH):
        key, before = sentence.key(position), sentence.key(position - 1)
        if key in WORDS["at"] or key in WORDS["target"]:
            break
        if key in (",", "(", "and", "y", "e"):
            passes = (sentence.is_name(position - 1) and before not in WORDS["never"]) or (
                before in _SETTING
            )
        else:
            passes = key in _DESCRIPTION or key in WORDS["of"] or key == "'s"
            passes = passes or sentence.is_name(position) or sentence.key(position + 1) == "'s"
            passes = passes or (sentence.key(position + 1) in WORDS["town"] and before != "")
        if not passes:
            break
        position -= 1
    return position


def _is_attribution(sentence: Sentence, mention: Mention) -> bool:
    """Whether the name is in a closing ", officials in Abuja said" or ", dijo ... en Lima"."""
    if sentence.key(mention.end) in WORDS["says"]:
        closes = sentence.key(mention.end + 1) in ("", ".", "on")
        return closes and "," in sentence.keys(mention.start - 7, mention.start - 1)
    return sentence.key(mention.end) in ("", ".") and any(
        sentence.key(position) == "," and sentence.key(position + 1) in WORDS["says"]
        for position in range(mention.start - 7, mention.start)
    )


def _is_elsewhere(sentence: Sentence, cue: int) -> bool:
    before = sentence.key(cue - 1)
    if before in WORDS["about"] and sentence.keys(0, min(cue, 60)) & WORDS["protest"]:
        return True  # a march against the war in Yemen
    if not sentence.keys(cue - 2, cue + 1) & WORDS["hospital"]:
        return bool(sentence.keys(cue - 2, cue) & WORDS["elsewhere"])
    if sentence.keys(cue - 6, cue) & WORDS["elsewhere"]:
        return True
    # The wounded die in hospitals, but hospitals are also attacked.
    is_attacked = sentence.keys(cue - 6, cue + _REACH) & _VIOLENCE
    return not is_attacked and bool(sentence.keys(cue - 30, cue) & WORDS["patient"])


def _bearing(sentence: Sentence, mention: Mention) -> bool | None:
    """For "60 km south of Jos", whether that is too far to stand in; None for other phrases."""
    position = mention.start - 1
    while position > mention.start - 7 and (
        sentence.key(position) in _TOWN_LABEL or sentence.key(position - 1) in WORDS["town"]
    ):
        position -= 1
    if sentence.key(position) not in WORDS["of"] and sentence.key(position) != "from":
        return None
    for unit in range(position - 6, position):
        number = sentence.key(unit - 1).replace(",", "").split(".")[0]
        if sentence.key(unit) in WORDS["distance"]:
            scale = 1.6 if sentence.key(unit).startswith("mi") else 1.0
            return number.isdecimal() and (len(number) > 3 or int(number) * scale > _NEAR_KM)
    if sentence.language == "en" and sentence.key(position - 1) in WORDS["direction"]:
        before = sentence.keys(position - 3, position - 1)
        return None if "the" in before else "just" not in before
    return None


def _demonym_weight(sentence: Sentence, mention: Mention) -> float:
    """A nationality gives the country only in "the Syrian town of" or "la capital siria"."""
    neighbours = sentence.keys(mention.end, mention.end + 1)
    if sentence.language != "en":
        neighbours = sentence.keys(mention.start - 1, mention.start)
    elif neighbours & WORDS["modifier"]:
        neighbours = sentence.keys(mention.end, mention.end + 2)
    if neighbours & _SETTING:
        return NEARBY
    if neighbours & (WORDS["target"] | WORDS["weapon"]):
        return ELSEWHERE / 2
    return BARE


def _hindi_weight(sentence: Sentence, mention: Mention) -> float:
    position = mention.end + (sentence.key(mention.end) in _SETTING)
    after = sentence.key(position)
    clause = sentence.keys(position, position + 7)
    if after in WORDS["says"] or clause & WORDS["hindi_hospital"]:
        return ELSEWHERE
    if after in WORDS["hindi_at"]:
        return AT
    if after in WORDS["hindi_of"]:
        if sentence.key(position + 1) in WORDS["hindi_near"]:
            return TARGET
        # "जयपुर के एक बाजार में" is a scene; "जयपुर के सांसद ने" is not.
        for ahead in range(position + 1, position + 7):
            if sentence.key(ahead) in WORDS["says"]:
                break
            if sentence.key(ahead) in WORDS["hindi_at"]:
                return TARGET
    if mention.start == 0 and after == ":":
        return TARGET
    return ATTRIBUTE if after in _ATTRIBUTED else BARE
