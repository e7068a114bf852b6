"""Decide which of the dates in a report is the date of its incident."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from tocsin.facts.date_phrases import Day, Phrase, days_before, find_phrases
from tocsin.facts.numbers import to_digits
from tocsin.facts.wording import any_of, guess_language, split

__all__ = ["Day", "choose_day", "read_day"]

_LEAD = 2  # the headline and the first sentence
_RECENT_DAYS = 7
_OLD_DAYS = 62
_CONTEXT = 120  # characters read on each side of a date


class _Role(IntEnum):
    """What a date is the date of; the best evidence comes first."""

    INCIDENT = 0
    PRELUDE = 1  # "after Monday's attack", "a day after"
    SPEECH = 2
    ONSET = 3  # "in hospital since Monday", which only a follow-up can use


@dataclass(frozen=True)
class _Evidence:
    day: Day
    role: _Role
    is_aftermath: bool  # dates a funeral, a reaction or an arrest for what came before
    is_of_incident: bool  # stands near a word for violence or protest


# The future tense of Spanish and Portuguese shows only in accents, which folding drops.
_FUTURE_TENSE = re.compile(r"(?<=[a-z]{2})(?<!\bve)(?:rá|rán|rão)\b")
_SAID = any_of("""said says say told tells announced confirmed reported stated added claimed warned
    according_to statement dijo dijeron informó informaron informa confirmó confirmaron anunció
    anunciaron declaró afirmó señaló indicó
    cifró culpó aseguró reportó reportaron disse disseram informou informaram
    confirmou anunciou afirmou declarou divulgou""")
_ON = any_of("""on late early earlier in a statement briefing reporters journalists afp reuters the
    media press news conference el este la en 1 comunicado de del mañana tarde noche na no nesta
    neste desta deste em nota manhã noite""")
_SAID_BEFORE = re.compile(f" {_SAID}(?: {_ON}){{0,6}}$")
_SAID_AFTER = re.compile(
    f"(?: morning| evening| night| afternoon)? (?:said|told|announced|confirmed|stated) "
    f"|(?: को)?(?: [^ ,]+){{0,3}} {any_of('बताया कहा जानकारी_दी पुष्टि_की')} "
    r"| \( (?:reuters|ap|afp|efe|pti|ians|ani|xinhua|wire|भाषा|[a-z]+ \) -) "
)
_CLAUSE = re.compile(
    f" {any_of('[,;:] and but after that y pero tras que e mas após और कि लेकिन')} "
)
_CAUSE = re.compile(
    " "
    + any_of("""[,;:] after that who over for into since of when tras que por como após d[aeo]l?
    después depois और कि""")
    + " "
)
_PLAN_BEFORE = re.compile(
    " "
    + any_of("""will shall would plans?_to planning planned_(?:for|to)
    scheduled slated expected_to set_(?:to|for) due_(?:on|to_[a-z]+_on) going_to threatens?_to
    threatened_to vow(?:s|ed)?_to call(?:s|ed|ing)?_for_[a-z_]*(?:strike|protests?|march|rally)
    ahead_of postponed upcoming van?_a vai vão planean prevén pretendem?
    (?:convoca[a-z]*|convocou|previst[oa]s?|programad[oa]s?|marcad[oa]s?)_[a-z0-9_]*para""")
    + " "
)
_HEADLINE_PLAN = re.compile(
    f"^(?: [a-z]+){{0,2}} [a-z]+s to {any_of('march strike protest rally hold stage')} "
)
_PLAN_AFTER = re.compile(f"{any_of('ेंगे ेंगी ेगा ेगी एंगे एगा एगी होगा होगी होंगे')} | होने वाल| 's planned ")
_NOT_WHEN_BEFORE = re.compile(
    " "
    + any_of("""since until till than next coming every each
    desde hasta até a_partir próxim[oa] cada todos todas अगले आगामी हर""")
    + f"(?: {any_of('the early late at_least el la los os as o a de del dia mes año ano')}){{0,3}}$"
)
_NOT_WHEN_AFTER = re.compile(" " + any_of("से तक के_बाद_से next próxim[oa] que_viene que_vem") + " ")
_PRELUDE = re.compile(
    f" {any_of('after following over against tras después após depois')}(?: [^ ,;]+){{0,8}}$"
)
# An old date that belongs to a grievance or a law says nothing of when people protested.
_TOPIC = re.compile(
    " "
    + any_of("""law bill act passed signed enacted elected born anniversary
    protest(?:s|ed|ing)?_against demand(?:s|ed|ing)? commemorat[a-z]+ ley lei aprobada aprovada
    aniversario exig[a-z]+""")
    + "(?: [^ ,;]+){0,7}$"
)
_TOPIC_AFTER = re.compile(f" 's (?:[a-z]+ )?{any_of('elections? vote law budget ruling coup')} ")
_OTHER_INCIDENT = re.compile(
    r"\b(?:another|similar|previous|separate|otr[oa]|outr[oa])\b|इससे पहले", re.IGNORECASE
)
_SINCE = re.compile(f" {any_of('since desde')}(?: el| [ao])?$")
_DATELINE_BEFORE = re.compile(r"(?: [^ ]+){1,6} ,")
_DATELINE_AFTER = re.compile(r"(?: \.)? (?:- |\( |$)")
_AFTERMATH = re.compile(
    " "
    + any_of("""buri(?:ed|es|als?) cremated funerals? coffins? mourn[a-z]* condemn[a-z]* appalled
    welcomed urged inquiry investigation suspended released? freed reopened restored resumed
    searching compensation
    (?:arrested|held|charged|detained)_(?:[^_]+_){0,6}(?:over|in_connection|suspected) suspects?
    enterr[a-z]+ entierro sepult[a-z]+ luto duelo conden[oa] condenou liberad[oa]s? retom(?:ou|ó)
    reanud[a-z]+ suspeit[oa]s? sospechos[oa]s? presuntos? autores
    अंतिम_संस्कार निंदा मुआवज़[ाे] शव रिहा""")
    + " "
)
_LATE_DEATH = re.compile(
    " "
    + any_of("""toll ventilators? intensive_care succumbed of_(?:his|her|their)_(?:wounds|injuries)
    intensiv[ao]s? मृतकों_की_संख्या""")
    + " "
)
_RISEN = re.compile(f" {any_of('rose risen climbed')} to ")
_DEATH = re.compile(f" {any_of('die[sd]? (?<!the_)dead murió murieron morreu morreram मौत मारे')} ")
_INCIDENT = re.compile(
    " "
    + any_of("""attack[a-z]* bomb[a-z]* blasts? explo[a-z]+ shoot[a-z]* shot shell[a-z]* kill[a-z]*
    (?:air)?strikes? struck raid[a-z]* clash[a-z]* riot[a-z]* ambush[a-z]* massacre stabb[a-z]+
    lynch[a-z]+ fighting opened_fire tear_gas protest[a-z]* rally march[a-z]* sit_-_in
    (?:re)?captur(?:ed|ing) seiz[a-z]+ ataques? atentado tirote[a-z]+ confrontos? enfrentamientos?
    choques disturbios masacre dispar[a-z]+ mat(?:ó|ou|aron|aram) balacera chacina
    हमल[ाे] विस्फोट धमाक[ाे] मुठभेड़ गोलीबारी हिंसा झड़प प्रदर्शन""")
    + " "
)
_TOOK_PLACE = re.compile(
    r"took place|happened|occurred|ocurri|ocorreu|aconteceu|घटना", re.IGNORECASE
)


def read_day(sentence: str, published: datetime.date) -> Day | None:
    """When the thing that the sentence tells happened. `published` is the publisher's local day."""
    found = _read(sentence, published)
    best = _best(found, published)
    if best is None:
        return None
    return next((other.day for other in found if _led_to(other, best, True)), best.day)


def choose_day(sentences: Sequence[str], published: datetime.date) -> tuple[Day, int] | None:
    """The date of the incident that the sentences (headline first) report, and which says so."""
    headline = " ".join(split(sentences[0])).lower() if sentences else ""
    is_follow_up = bool(_AFTERMATH.search(f" {headline} "))
    dates = {
        index: _read(sentence, published, is_follow_up and index < _LEAD)
        for index, sentence in enumerate(sentences)
        if index < _LEAD or not _OTHER_INCIDENT.search(sentence)
    }
    ranked = [
        (rank, index, best)
        for index, found in dates.items()
        if (best := _best(found, published))
        and (rank := _rank(best, sentences[index], index < _LEAD, published)) is not None
    ]
    if not ranked:
        return None
    _, index, chosen = min(ranked)
    for position, found in dates.items():
        for other in found:
            if _led_to(other, chosen, position == index):
                return other.day, position
    if not chosen.day.exact:
        # "Over the weekend" in the lead, then "on Saturday".
        for rank, later, other in ranked:
            if rank == 0 and other.day.exact and abs((other.day.date - chosen.day.date).days) <= 2:
                return other.day, later
    return chosen.day, index


def _led_to(earlier: _Evidence, later: _Evidence, same_sentence: bool) -> bool:
    """Whether `later` dates only the aftermath of the incident that `earlier` dates."""
    gap = (later.day.date - earlier.day.date).days
    if not (later.is_aftermath and earlier.day.exact and 0 < gap <= _RECENT_DAYS):
        return False
    is_linked = same_sentence or earlier.is_of_incident or earlier.role is _Role.ONSET
    return is_linked and earlier.role is not _Role.SPEECH


def _rank(evidence: _Evidence, sentence: str, lead: bool, published: datetime.date) -> int | None:
    """Lower is better; None is background."""
    age = (published - evidence.day.date).days
    recent = age <= _RECENT_DAYS
    if evidence.role is _Role.SPEECH:
        return 3 if recent else None
    if evidence.role is _Role.PRELUDE:
        return 2 if recent else None
    if recent and (lead or evidence.day.exact or age < _RECENT_DAYS):
        return 0
    if lead:
        # A year in a headline is more often the subject of the news than its date.
        return 1 if age <= _OLD_DAYS or evidence.day.exact else 4
    return 1 if age <= _OLD_DAYS and _TOOK_PLACE.search(sentence) else None


def _read(sentence: str, published: datetime.date, is_follow_up: bool = False) -> list[_Evidence]:
    words = split(sentence if sentence.isascii() else _FUTURE_TENSE.sub(" will", sentence))
    language = guess_language([word.lower() for word in words])
    cased = f" {' '.join(to_digits(words, language))} "
    text = cased.lower()
    found: list[_Evidence] = []
    for phrase in find_phrases(cased, published):
        day = phrase.day
        if day is None or (role := _role(text, phrase, (published - day.date).days)) is None:
            continue
        if phrase.counts_back and found and found[0].role is not _Role.ONSET:
            day = days_before(found[0].day.date, (published - day.date).days)
        if day:
            found.append(_Evidence(day, role, *_subject(text, phrase, is_follow_up)))
    return found


def _subject(text: str, phrase: Phrase, is_follow_up: bool) -> tuple[bool, bool]:
    """Whether the phrase dates an aftermath, and whether it could date an incident."""
    before = text[max(0, phrase.start - _CONTEXT) : phrase.start] + " "
    after = text[phrase.end : phrase.end + _CONTEXT]
    # The words that the date belongs to end where the sentence turns to its cause.
    own = " ".join(
        ["", *_CLAUSE.split(before)[-1].split(), *_CAUSE.split(after)[0].split()[:5], ""]
    )
    around = before + after.lstrip()
    is_aftermath = not _INCIDENT.search(own) and bool(
        _LATE_DEATH.search(around)
        or ((is_follow_up or _AFTERMATH.search(around)) and not _DEATH.search(own))
    )
    is_aftermath |= bool(_LATE_DEATH.search(around) and _RISEN.search(own))
    return is_aftermath, bool(_INCIDENT.search(around))


def _best(found: list[_Evidence], published: datetime.date) -> _Evidence | None:
    def weakness(evidence: _Evidence) -> tuple[bool, bool, _Role, bool]:
        old = (published - evidence.day.date).days > _RECENT_DAYS
        speech = evidence.role is _Role.SPEECH or (old and evidence.role is _Role.PRELUDE)
        return speech, old, evidence.role, not evidence.day.exact

    return min((e for e in found if e.role is not _Role.ONSET), key=weakness, default=None)


def _role(text: str, phrase: Phrase, age: int) -> _Role | None:
    """None for a date that does not say when anything reported happened."""
    before = text[max(0, phrase.start - _CONTEXT) : phrase.start]
    after = text[phrase.end : phrase.end + _CONTEXT]
    if _SINCE.search(before) or after.startswith(" से "):
        return _Role.ONSET
    if _NOT_WHEN_BEFORE.search(before) or _NOT_WHEN_AFTER.match(after):
        return None
    in_figures = any(character.isdigit() for character in text[phrase.start : phrase.end])
    if in_figures and _DATELINE_BEFORE.fullmatch(before) and _DATELINE_AFTER.match(after):
        return _Role.SPEECH
    if age > _OLD_DAYS and (_TOPIC.search(before) or _TOPIC_AFTER.match(after)):
        return None
    if not after.startswith(" 's ") and (_SAID_BEFORE.search(before) or _SAID_AFTER.match(after)):
        return _Role.SPEECH
    clause = " " + _CLAUSE.split(before + " ")[-1].lstrip()
    if _PLAN_BEFORE.search(clause) or _HEADLINE_PLAN.match(clause):
        return None
    rest = _CLAUSE.split(after.removeprefix(" ,") if clause in (" ", " on ") else after)[0] + " "
    if _PLAN_AFTER.search(rest) or (clause in (" ", " on ", " el ", " este ") and " will " in rest):
        return None
    if phrase.counts_back:
        return _Role.PRELUDE
    # "Two died after a blast on Monday" has no other date, and Monday is the incident's.
    is_prelude = _PRELUDE.search(before) and (age > _RECENT_DAYS or after.startswith(" 's "))
    return _Role.PRELUDE if is_prelude else _Role.INCIDENT
