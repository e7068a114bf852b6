"""Find the phrases that name a day, and resolve each against the day of publication."""

import datetime
import re
from collections.abc import Callable
from dataclasses import dataclass

from tocsin.facts.calendar_words import MONTHS, SHORT_MONTHS, WEEKDAYS
from tocsin.facts.wording import any_of, phrases, valued


@dataclass(frozen=True)
class Day:
    """When something happened. If not `exact`, a representative day of a longer period."""

    date: datetime.date
    exact: bool


@dataclass(frozen=True)
class Phrase:
    """A span of the text, and its day; None if it is a date still to come or an impossible one."""

    start: int
    end: int
    day: Day | None
    # "A day after" counts from the sentence's other date, if it has one.
    counts_back: bool


_Reader = Callable[[re.Match[str], datetime.date], Day | None]

_MONTH_NUMBERS = MONTHS | SHORT_MONTHS
_MONTH = f"(?P<month>{'|'.join(_MONTH_NUMBERS)})(?: \\.)?"
_DAY = r"(?P<day>[0-3]?[0-9])(?:st|nd|rd|th|o)?"
_YEAR = r"(?P<year>(?:19|20)[0-9]{2})"
_WEEKDAY = f"(?P<weekday>{'|'.join(WEEKDAYS)})(?P<feira>(?: -)? feira)?"
_LAST = any_of("last this_past the_past pasad[oa] passad[oa] últim[oa] पिछले बीते गत")
_LAST_YEAR = any_of("last_year del_año_pasado do_ano_passado")
_OF_YEAR = f"(?:(?: ,| of| del?)? {_YEAR}|(?: of)? (?P<last_year>{_LAST_YEAR}))?"
_IN = any_of("in during early late mid_- en em durante (?:finales|principios|fim|início)_de")
# What follows a number that counts things rather than naming a day or a year.
_NOT_COUNTING = "(?! " + any_of("""people persons protesters demonstrators workers soldiers troops
    students civilians others homes houses villages cases schools dead
    personas pessoas manifestantes soldados casas muertos mortos heridos feridos km kms miles
    kilomet[a-z]+ metres meters hours movement लोग लोगों""") + " )"  # fmt: skip
# In days.
_UNITS = valued(
    {
        0: "hour hours hora horas घंटे",
        1: "day days night nights día días दिन दिनों",
        7: "week weeks semana semanas हफ़्ते हफ़्ता हफ़्तों सप्ताह",
        30: "month months mes meses महीने महीना महीनों माह",
        365: "year years año años साल वर्ष सालों",
        3652: "decade decades década décadas दशक",
    }
)
_UNIT = f"(?P<unit>{'|'.join(_UNITS)})"
_SOME = any_of("a_few few several some a_couple_of unos unas varios pocos alguns poucos कुछ कई")
_AMOUNT = f"(?:(?P<count>[0-9]{{1,3}}|an?) |{_SOME} )?{_UNIT}"
_ABOUT = any_of("casi quase más_de mais_de cerca_de apenas exactamente")
_DAYS_BACK = valued(
    {
        0: """today tonight overnight this_morning this_afternoon this_evening hoy esta_mañana
            esta_tarde esta_noche esta_madrugada hoje esta_manhã nesta_manhã nesta_tarde
            nesta_noite esta_noite nesta_madrugada आज""",
        1: "yesterday last_night ayer anoche ontem noite_passada कल बीती_रात पिछली_रात",
        2: "day_before_yesterday anteayer antier antes_de_ayer anteanoche anteontem परसों",
    }
)
_RELATIVE = "|".join(phrase for phrase in _DAYS_BACK if phrase != "overnight")
# Portuguese weekdays, which also mean "second" to "sixth".
_ORDINALS = frozenset(phrases("segunda terça quarta quinta sexta"))
_BEFORE_NAME = re.compile(any_of("santo san são plácido") + " $")
_BEFORE_DAY = re.compile(" " + any_of("""el este del al pasado o no neste deste do último na nesta
    desta última de da""") + " $")  # fmt: skip
_AFTER_ORDINAL = re.compile(" " + any_of(r"""[,.;(] $ passada à_noite à_tarde de_manhã pela em no
    na contra após por e que para com""") + "(?: |$)")  # fmt: skip
# A day and month this little ahead is a plan; further ahead, it is last year's.
_PLANNING_DAYS = 45


def days_before(day: datetime.date, days: int, *, exact: bool = True) -> Day | None:
    """The day so many days earlier, if the calendar has one."""
    ordinal = day.toordinal() - days
    return Day(datetime.date.fromordinal(ordinal), exact) if ordinal > 0 and days >= 0 else None


def _past(year: int, month: int, day: int, published: datetime.date) -> Day | None:
    try:
        date = datetime.date(year, month, day)
    except ValueError:
        return None
    return Day(date, exact=True) if date <= published else None


def _middle(start: Day | None, length: int, published: datetime.date) -> Day | None:
    """The middle of a period, or of as much of it as has passed."""
    if start is None:
        return None
    passed = min(length, (published - start.date).days)
    return Day(start.date + datetime.timedelta(passed // 2), exact=False)


def _year_of(match: re.Match[str], month: int, day: int, published: datetime.date) -> int:
    if match["year"]:
        return int(match["year"])
    if match["last_year"] or re.search(r"(?:last year ,?|पिछले साल|पिछले वर्ष) ?$", _before(match)):
        return published.year - 1
    ahead = (month - published.month) * 30.5 + day - published.day
    if ahead < _PLANNING_DAYS - 365:
        return published.year + 1
    return published.year - (ahead > _PLANNING_DAYS)


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 20) : match.start() + 1]


def _day_and_month(match: re.Match[str], published: datetime.date) -> Day | None:
    month, day = _MONTH_NUMBERS[match["month"]], int(match["day"])
    return _past(_year_of(match, month, day, published), month, day, published)


def _iso(match: re.Match[str], published: datetime.date) -> Day | None:
    return _past(int(match["year"]), int(match[2]), int(match[3]), published)


def _numeric(match: re.Match[str], published: datetime.date) -> Day | None:
    first, second, year = int(match[1]), int(match[2]), int(match["year"])
    readings = {_past(year, first, second, published), _past(year, second, first, published)}
    readings.discard(None)
    return readings.pop() if len(readings) == 1 else None


def _month(match: re.Match[str], published: datetime.date) -> Day | None:
    month = _MONTH_NUMBERS[match["month"]]
    year = _year_of(match, month, 1, published)
    if re.search(_LAST, match[0]) and not match["year"] and not match["last_year"]:
        year = published.year - (month >= published.month)
    return _middle(_past(year, month, 1, published), 28, published)


def _year(match: re.Match[str], published: datetime.date) -> Day | None:
    return _middle(_past(int(match["year"]), 1, 1, published), 364, published)


def _weekday(match: re.Match[str], published: datetime.date) -> Day | None:
    weekday = WEEKDAYS[match["weekday"]]
    back = (published.weekday() - weekday) % 7
    if match["number"]:
        # The Brazilian "terça-feira (3)" gives the day of the month, which may be still to come.
        days = (days_before(published, back + weeks * 7) for weeks in range(4))
        return next((day for day in days if day and day.date.day == int(match["number"])), None)
    if match["last_week"]:
        back = published.weekday() + 7 - weekday
    elif back == 0 and re.search(_LAST, match[0]):
        back = 7
    return days_before(published, back)


def _relative(match: re.Match[str], published: datetime.date) -> Day | None:
    return days_before(published, _DAYS_BACK[match[1]])


def _eve(_: re.Match[str], published: datetime.date) -> Day | None:
    return days_before(published, 1)


def _ago(match: re.Match[str], published: datetime.date) -> Day | None:
    unit, count = _UNITS[match["unit"]], match["count"]
    number = int(count) if count and count.isdecimal() else 1 if count else 3
    if not count and re.search(" (?:the|o) $", _before(match)):
        number = 1
    days = number * unit if unit else number // 24
    return days_before(published, days, exact=unit == 0 or (unit == 1 and bool(count)))


def _last_period(match: re.Match[str], published: datetime.date) -> Day | None:
    unit = _UNITS[match["unit"]]
    if unit == 365:
        return _middle(_past(published.year - 1, 1, 1, published), 364, published)
    if unit == 30:
        year, month = divmod(published.year * 12 + published.month - 2, 12)
        return _middle(_past(year, month + 1, 1, published), 28, published)
    return days_before(published, 7, exact=False) if unit == 7 else None


def _this_period(match: re.Match[str], published: datetime.date) -> Day | None:
    passed = {7: published.weekday(), 30: published.day - 1, 365: published.timetuple().tm_yday - 1}
    back = passed.get(_UNITS[match["unit"]])
    return None if back is None else _middle(days_before(published, back), back, published)


def _weekend(_: re.Match[str], published: datetime.date) -> Day | None:
    return days_before(published, (published.weekday() - 5) % 7, exact=False)


_LAST_WEEK = "(?P<last_week>(?:of )?last week|de la semana pasada|da semana passada)"
_DAY_NUMBER = r"(?:\( |, dia )(?P<number>[0-3]?[0-9])(?:o|/[0-9]{1,2})?(?: \))?"
_WEEKEND = any_of("(?:the|last|this|past)_weekend fin_de_semana (?:fim|final)_de_semana सप्ताहांत")
_AFTER = any_of("after earlier before después_del? antes depois_d[aeo] após")
_EVE = any_of("""the_(?:day|night|evening)_before the_previous_(?:day|night|evening)
    [ln]a_v[ie]spera (?:el|la|no|na)_(?:dia|noche|noite)_anterior""")
_INCIDENT = any_of("attacks? bombings? blasts? massacre shooting riots? clashes raid protests?")
_NAMED_DAY = f"(?:(?:{'|'.join(WEEKDAYS)})(?: - feira)? (?:[,(] )?(?:the |dia )?)?"
_UNIT_WORDS = frozenset(_UNITS)
_MONTH_WORDS = frozenset(_MONTH_NUMBERS)
_DIGITS = frozenset(["0000"])  # stands for any word that holds a year

# The words that a pattern needs, the pattern, its reader. The first to claim a span keeps it.
_RULES: list[tuple[frozenset[str], re.Pattern[str], _Reader]] = [
    (needs, re.compile(f" (?:{pattern})(?= )"), reader)
    for needs, pattern, reader in [
        (_DIGITS, f"{_YEAR}-([0-9]{{2}})-([0-9]{{2}})", _iso),
        (_DIGITS, f"([0-9]{{1,2}})[/.-]([0-9]{{1,2}})[/.-]{_YEAR}", _numeric),
        (
            _MONTH_WORDS,
            f"{_NAMED_DAY}{_DAY} (?:of |de )?{_MONTH}{_OF_YEAR}(?! [0-3]?[0-9] , 20)",
            _day_and_month,
        ),
        (
            _MONTH_WORDS,
            f"{_NAMED_DAY}{_MONTH} (?:the )?{_DAY}{_OF_YEAR}{_NOT_COUNTING}",
            _day_and_month,
        ),
        (_MONTH_WORDS, f"(?:{_IN}|{_LAST}|el pasado mes de) {_MONTH}{_OF_YEAR}", _month),
        (
            _MONTH_WORDS,
            f"{_MONTH}(?= (?:del? )?[12][09][0-9]{{2}} | में | last year ){_OF_YEAR}{_NOT_COUNTING}",
            _month,
        ),
        (
            frozenset(WEEKDAYS),
            f"(?:{_LAST} )?{_WEEKDAY}(?: {_DAY_NUMBER}| {_LAST_WEEK}| pasado| passad[oa])?",
            _weekday,
        ),
        (frozenset(phrase.split()[-1] for phrase in _DAYS_BACK), f"({_RELATIVE})", _relative),
        (
            frozenset(["overnight"]),
            f"(overnight)(?! (?:on |into )?(?:{'|'.join(WEEKDAYS)}|[0-9]+ ))",
            _relative,
        ),
        (frozenset(phrases("weekend semana सप्ताहांत")), _WEEKEND, _weekend),
        (_UNIT_WORDS, f"{_AMOUNT} (?:ago|atras|पहले|पूर्व)", _ago),
        (_UNIT_WORDS, f"(?:hace|ha) (?:{_ABOUT} )?{_AMOUNT}", _ago),
        (_UNIT_WORDS, f"(?<! the )(?:last|pasad[oa]|पिछले|बीते|गत) {_UNIT}", _last_period),
        (_UNIT_WORDS, f"{_UNIT} (?:pasad[oa]|passad[oa])", _last_period),
        (
            _UNIT_WORDS,
            f"(?:earlier this|(?:this|n?esta|इस|इसी)(?= week| semana| हफ्ते| सप्ताह)) {_UNIT}",
            _this_period,
        ),
        (_UNIT_WORDS, f"(?=[0-9a]+ (?:days?|dias?) ){_AMOUNT} (?P<after>{_AFTER})", _ago),
        (
            frozenset(phrases("before previous víspera véspera anterior")),
            f"(?P<after>{_EVE})(?! (?:the|an?|de|del|d[ao]|al?) )",
            _eve,
        ),
        (_DIGITS, f"{_IN} (?:el ano )?{_YEAR}{_NOT_COUNTING}", _year),
        (_DIGITS, f"{_YEAR} में", _year),
        (_DIGITS, f"(?<=^ )(?:in )?(?:the|a) {_YEAR} (?:[a-z]+ ){{0,2}}{_INCIDENT}", _year),
    ]
]
_HAS_YEAR = re.compile(r"(?:19|20)[0-9]{2}")


def _is_ordinary(match: re.Match[str], cased: str) -> bool:
    """Whether a month or weekday here is really a name or an everyday word."""
    found = match.groupdict()
    if found.get("weekday"):
        word = found["weekday"]
        start, end = match.span("weekday")
        before = match.string[max(0, start - 12) : start]
        if word in _ORDINALS and not (found["feira"] or found["number"]):
            return not (_BEFORE_DAY.search(before) and _AFTER_ORDINAL.match(match.string, end))
        if word == "domingo" and cased[start] == "D":
            return bool(_BEFORE_NAME.search(before)) or not _BEFORE_DAY.search(before)
        return before.endswith((" bloody ", " black ")) or cased.startswith(" Times", end)
    if found.get("month"):
        word = found["month"]
        start, end = match.span("month")
        if found["year"]:
            return False
        if match.string.startswith("may day ", start):
            return True
        if word in ("may", "march", "mar") and cased[start].islower():
            return True
        if word in ("marco", "julio", "mayo", "janeiro") and "day" not in found:
            return cased[start].isupper()
        # "500 March Against Cuts", "In March For Justice", "Theresa May 3 times"
        headline = cased.startswith((" Against ", " For ", " for ", " On ", " To ", " In "), end)
        return word in ("may", "march") and headline and " on " not in _before(match)
    return False


def find_phrases(cased: str, published: datetime.date) -> list[Phrase]:
    """The date phrases of a folded sentence that has a space on each side of every word."""
    text = cased.lower()
    words = set(text.split())
    words = words | _DIGITS if _HAS_YEAR.search(text) else words
    found: list[Phrase] = []
    claimed = bytearray(len(text))
    for needs, pattern, reader in _RULES:
        if needs.isdisjoint(words):
            continue
        for match in pattern.finditer(text):
            start, end = match.span()
            if any(claimed[start:end]) or _is_ordinary(match, cased):
                continue
            claimed[start:end] = b"\1" * (end - start)
            found.append(
                Phrase(start, end, reader(match, published), "after" in pattern.groupindex)
            )
    return sorted(found, key=lambda phrase: phrase.start)
