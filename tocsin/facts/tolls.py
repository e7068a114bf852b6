"""Settle the toll of one incident from the claims that its sentences make."""

import datetime
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from tocsin.facts.calendar_words import MONTHS, WEEKDAYS
from tocsin.facts.dates import choose_day, read_day
from tocsin.facts.toll_claims import Claim, Harm, find_claims
from tocsin.facts.toll_tags import Tagged, tag
from tocsin.facts.wording import any_of, split


@dataclass(frozen=True)
class Count:
    """A number of people, and the index of the sentence that gives it."""

    value: int
    sentence: int


@dataclass(frozen=True)
class Toll:
    """None means that the text gives no number, which is not the same as zero."""

    killed: Count | None
    injured: Count | None


_LEAD = 2  # the headline and the first sentence
_HARM = re.compile("[KWkvDIHTJ]")  # the tags of death and injury in `toll_words`
_CLAUSE = re.compile("[^,.c]+")  # also of tags
_YEAR = "(?:19|20)[0-9]{2}"
_MONTH = f"(?:{'|'.join(MONTHS)})"
_WAR = any_of("war conflict insurgency uprising guerra conflicto conflito")
_BEGINNING = any_of("start started beginning began erupted coup then year inicio comenzó começo")
# Marks of a running total, or of an incident long past.
_OLD = re.compile(" " + any_of(f"""
    (?:since|desde)_(?:[^_]+_){{0,6}}(?:{_YEAR}|{_MONTH}|{_WAR}|{_BEGINNING})
    toll_(?:for|of|from|in)_the_(?:[^_]+_){{0,3}}{_WAR}
    so_far_this this_year last_year years?_ago to_date
    over_the_(?:past|last)_(?:[0-9]+_)?(?:year|month|decade)s?
    (?:in|en|em)_(?:the_|a_)?(?:{_MONTH}_(?:de_)?)?{_YEAR}(?!_(?:people|killed|dead))
    {_WAR}_(?:[^_]+_){{0,4}}(?:has|have|ha|já)_(?:killed|left|claimed|dejado|causado|matou|deixou)
    (?<![0-9]_)de_{_MONTH}_de_{_YEAR}
    en_lo_que_va este_año neste_ano año_pasado ano_passado (?:hace|há)_[0-9]+_años
    {_YEAR}_(?:में|से) पिछले_साल इस_साल साल_पहले के_बाद_से""") + " ")  # fmt: skip
# An old incident, named: what follows is its toll, and what came before is not.
_OVER = any_of("""over against protests? protesting condemn(?:s|ed|ing)? mourn(?:s|ed|ing)?
    por pel[oa] contra""")
_KILLING = any_of("killing_of murder_of deaths?_of m(?:ue|o)rte_de asesinato_de assassinato_de")
_RECALLED = re.compile(
    f" (?:(?:a|the) {_YEAR}(?! (?:law|elections?|budget|bill) )|anniversary of"
    f"|aniversario d[eao]l?|{_OVER} (?:(?:the|la|el|a|o) )?(?:police )?{_KILLING}) "
)
# Marks of an earlier incident, unless it is the only one that the report has.
_EARLIER = re.compile(" " + any_of(f"""last_(?:week|month|{_MONTH})
    (?:days|weeks?|months?)_(?:ago|earlier)
    (?:in|en|em)_{_MONTH} earlier_this previous previously similar (?:days?|weeks?|months?)_after
    (?:retaliation|response|revenge)_(?:for|to) semana_pasada mes_pasado semana_passada mes_passado
    इससे_पहले पिछले_(?:हफ़्ते|महीने|सप्ताह)""") + " ")  # fmt: skip
_LONG_AFTER = re.compile(" " + any_of("""(?:days?|weeks?|months?)_after
    (?:días?|semanas?|mes|meses)_(?:después|depois|após)""") + " ")  # fmt: skip
_DIED = re.compile(f" {any_of('die[sd] succumb[a-z]+ murió muere falleció morreu morre')} ")
_DAY_OF_MONTH = re.compile(r"\([0-9]{1,2}\)")  # as in "sexta-feira (10)"
_A_MONDAY = datetime.date(2024, 1, 1)
_RECORD = re.compile(" " + any_of("""worst deadliest largest biggest bloodiest first highest most
    peor mayor primer[oa]? pior maior primeir[oa] सबसे""") + " ")  # fmt: skip
_FURTHER = re.compile(
    " "
    + any_of("""also_(?:been_|shot_)?(?:kill|die|injur|wound|hurt|dead)[a-z]*
    (?:another|further|additional)_(?:[0-9]+|[a-z]+_(?:was|is|died))
    [0-9]+_more_(?:[a-z]+_){0,2}died
    (?:también|também)_(?:[a-z]+_)?(?:mu|mor|falle|[hf]eri)[a-z]+
    भी_(?:मौत|मारे|मारा|घायल)""")
    + " "
)
_LOWERED = re.compile(
    " " + any_of("revise[sd] lower(?:s|ed) corrected rebaj[ao] revis(?:a|ou|ado)") + " "
)
_RISEN = re.compile(" " + any_of("""rose rises risen climbed suben? subió eleva
    elevan elevó asciende[n]? aumentan? sobem? subiu बढ़कर""") + " ")  # fmt: skip


def read_toll(sentences: Sequence[str]) -> Toll:
    """The current toll of the one incident that the sentences (headline first) report."""
    tallies: dict[Harm, _Tally] = {"killed": _Tally(), "injured": _Tally()}
    has_toll = False
    for index, text in enumerate(sentences):
        sentence = tag(text)
        if not (_HARM.search(sentence.tags) and (claims := find_claims(sentence))):
            continue
        is_update = any(claim.is_total for claim in claims) or _RISEN.search(sentence.text)
        if has_toll and not is_update and _is_of_earlier_day(sentences, index):
            continue
        turn = _turn_to_past(sentence, claims[0].position, has_toll or index >= _LEAD)
        claims = [claim for claim in claims if claim.position < turn]
        has_toll = has_toll or bool(claims)
        for harm, tally in tallies.items():
            tally.add([claim for claim in claims if claim.harm == harm], sentence.text, index)
    return Toll(tallies["killed"].count, tallies["injured"].count)


def _is_of_earlier_day(sentences: Sequence[str], index: int) -> bool:
    """Whether this sentence tells of a weekday shortly before that of the report's incident."""
    if index < _LEAD or not (own := _weekdays(sentences[index])):
        return False
    lead = sentences[: min(index, _LEAD + 1)]
    named = [weekday for sentence in lead for weekday in _weekdays(sentence)]
    if not named or set(own) & set(named):
        return False
    # Weekdays keep their order in any week, so the true day of publication is not needed.
    today = _A_MONDAY + datetime.timedelta(named[0])
    texts = [_DAY_OF_MONTH.sub("", sentence) for sentence in (*lead, sentences[index])]
    incident, other = choose_day(texts, today), read_day(texts[-1], today)
    if incident is None or other is None or other.date.weekday() not in own:
        return False
    return 0 < (incident[0].date - other.date).days <= 4


def _weekdays(sentence: str) -> list[int]:
    return [WEEKDAYS[word] for word in split(sentence.lower()) if word in WEEKDAYS]


def _turn_to_past(sentence: Tagged, first_claim: int, has_toll: bool) -> int:
    """The position from which the sentence tells of other incidents or running totals."""
    words = sentence.words
    for clause in _CLAUSE.finditer(sentence.tags):
        start, end = clause.span()
        text = f" {' '.join(words[start:end])} "
        follows_claim = first_claim < start
        if old := _OLD.search(text):
            if follows_claim or not _RECORD.search(text, 0, old.start() + 1):
                return start
            # "The worst since 2015" only compares, but what a "when" adds to it is past.
            if "when" in words[end : end + 2]:
                return end
        elif recalled := _RECALLED.search(text):
            ends = accumulate(len(word) + 1 for word in words[start:end])
            return start + sum(offset <= recalled.start() for offset in ends)
        elif has_toll or follows_claim:
            opening = f" {' '.join(words[max(0, start - 2) : end])} "
            # "Died two days after the blast that killed 11" is still the same incident.
            is_sequel = _LONG_AFTER.search(opening) and not _DIED.search(
                f" {' '.join(words[:start])} "
            )
            if is_sequel or _EARLIER.search(text):
                return start
    return len(words)


class _Tally:
    """The count of one kind of harm, as sentences restate it, revise it or add to it."""

    def __init__(self) -> None:
        self.count: Count | None = None
        self._sides: Counter[str] = Counter()
        self._latest = 0  # what an "also" adds to; a headline's number may already include it
        self._is_settled = False  # by a stated total, which parts no longer add to

    def add(self, claims: list[Claim], text: str, index: int) -> None:
        known = self.count.value if self.count else 0
        totals = [claim.value for claim in claims if claim.is_total and claim.value is not None]
        if totals:
            # A lower total is an earlier one, unless it is a correction.
            if self.count is None or totals[0] > known or _LOWERED.search(text):
                self.count = Count(totals[0], index)
            self._is_settled = True
            return
        sides = _by_side(claims)
        if not sides:
            return
        value = sides.total()
        if known and value > known and _RISEN.search(text):
            self._is_settled = True
        elif self._is_settled or (known and index >= _LEAD and value > max(100, 20 * known)):
            return  # a leap this large, unannounced, is the toll of a whole war
        elif _FURTHER.search(text) and len({claim.position for claim in claims}) == 1:
            is_repeat = all(side and self._sides[side] == sides[side] for side in sides)
            value += 0 if is_repeat else self._latest
        if value > 1 or not self._latest:
            self._latest = value
        self._sides |= sides
        value = max(value, self._sides.total() - self._sides[""])
        if self.count is None or value > known:
            self.count = Count(value, index)


def _by_side(claims: list[Claim]) -> Counter[str]:
    """Sum one sentence's claims. With no number in it, a second mention is the same person."""
    has_number = any(claim.is_counted and claim.value for claim in claims)
    sides: Counter[str] = Counter()
    for claim in claims:
        if claim.value is not None and (has_number or not sides[claim.side]):
            sides[claim.side] += claim.value
    return sides
