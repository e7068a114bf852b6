"""Turn a sentence into a string of tags, one for each word, that short patterns can parse."""

import re
from dataclasses import dataclass

from tocsin.facts.calendar_words import MONTHS, SHORT_MONTHS, WEEKDAYS
from tocsin.facts.numbers import close_up, is_count, to_digits
from tocsin.facts.toll_words import NAME, NUMBER, PERSON, SKIP, TAGS, WORD
from tocsin.facts.wording import Language, any_of, guess_language, numbered, phrases, split


@dataclass(frozen=True)
class Tagged:
    """A sentence without its filler. `words[i]` may be a phrase, and has the tag `tags[i]`."""

    words: list[str]
    tags: str
    language: Language
    text: str  # with its filler, folded, and with a space on each side of every word


_LONGEST_PHRASE = 5  # words
_OPENERS = frozenset(phrase.split()[0] for phrase in TAGS if " " in phrase)
_MONTHS = (MONTHS | SHORT_MONTHS).keys()
_NOT_BEFORE_COUNT = frozenset(
    phrases("$ € £ ₹ rs aged age route highway sector section article phase number धारा")
)
_MODEL = re.compile("[a-z]{1,2}|mig")  # "F-16", "AK-47"
# Words whose tag depends on the language.
_ENGLISH = {"a": "A", "no": "Z", "son": PERSON, "do": WORD, "civil": WORD}
_OVERRIDES: dict[Language, dict[str, str]] = {
    "en": _ENGLISH | dict.fromkeys(phrases("al el la de da o e y mata mate"), NAME),
    "es": {"o": "O", "no": WORD},
    "pt": {"mato": WORD},
    "hi": {},
}
_LEAD_INS = frozenset(phrases("over about some another around"))
_NO_HARM = any_of("""death_(?:sentences?|penalty|threats?|row) black_lives
    toll_(?:plaza|gate|booth|road|tax)s?""")
_WEEKDAY = "|".join(WEEKDAYS)
_WHEN = any_of(f"""ayer hoy anoche ontem hoje
    (?:el|este|n[ao]|nest[ae])_(?:pasado_)?(?:{_WEEKDAY})(?:_-_feira)?(?:_[(]_[0-9]+_[)])?""")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r" [0-9]{1,3} (?:- )?(?:years?|months?) (?:- )?old(?= )", ""),
        (r" de [0-9]{1,3} anos(?= )| [0-9]{1,3} (?:वर्षीय|साल क[ाेी])(?= )", ""),
        # An age between commas, after a name or a person.
        (r" , (?:aged )?[0-9]{1,2} ,(?= (?:was|is|died|and|who|of|[a-z]+ed) )", ""),
        (r" between ([0-9]+) and [0-9]+(?= )| ([0-9]{1,3})(?:-| or )[0-9]{1,3}(?= )", r" \1\2"),
        (
            r" (numero de|number of) [a-z]+ (?=m(?:ue|o)rt[oa]s |killed |[hf]erid[oa]s |injured )",
            r" \1 ",
        ),
        # A date between a verb and its victims: "mataron el lunes a tres".
        (f"(?<=ron|ram|tou|ato|ino) {_WHEN}(?= a | ao menos | pelo menos | [0-9]+ )", ""),
        (r" covid (?:- )?19(?= )", " covid"),
        (r" (killing|kills|killed) (?:him|her)(?= and | [,.] )", r" \1 a person"),
        (r" both(?= [a-z]+s (?!and ))", " 2"),
        (r"(?<=[0-9]) bodies of(?= )", " bodies from"),
        (r" (?:shot|shoots?|stabbed|stabs?|shooting) and (?=kill|wound|injur)", " "),
        (f" {any_of('of from')} (?:his|her|their) (?:injuries|wounds)(?= )", ""),
        (f" (?:a |an |the )?{_NO_HARM}(?= )", " it"),
        (
            f" {any_of('sentenced? sentences condemned')}((?: [^ ]+){{0,4}}) to death(?= )",
            r" jailed\1",
        ),
    ]
]

_ORDINALS = numbered(2, 1, """second/segundo/segunda third/tercer/tercera/terceiro/terceira
    fourth/cuarto/cuarta/quarto/quarta fifth/quinto/quinta sixth/sexto/sexta""")  # fmt: skip
_DIES = any_of("(?:has_)?die[sd] muere murió fallece falleció morre morreu mortal fatal")
_NTH_DEATH = re.compile(
    f"(?:^| (?:an?|the|as|1|una?|uma?|la|el)) ({'|'.join(_ORDINALS)}) ([a-z]+) {_DIES}(?= )"
)


def tag(sentence: str) -> Tagged:
    """Tag each word of a sentence; `toll_words` lists the tags."""
    cased = split(close_up(sentence))
    language = guess_language([word.lower() for word in cased])
    names = {word.lower() for word in cased if word[0].isupper()}
    text = f" {' '.join(to_digits(cased, language)).lower()} "
    plain = _NTH_DEATH.sub(_as_total, text)
    for pattern, replacement in _REWRITES:
        plain = pattern.sub(replacement, plain)
    source = plain.split()
    overrides = _OVERRIDES[language]
    words: list[str] = []
    tags: list[str] = []
    position = 0
    while position < len(source):
        word, length = _longest_phrase(source, position)
        kind = overrides.get(word) or TAGS.get(word)
        if is_count(word):
            kind = NUMBER if _counts(source, position) else WORD
        elif word == "-" or (word in _LEAD_INS and is_count(_at(source, position + 1))):
            kind = SKIP
        elif word == "another" and TAGS.get(_at(source, position + 1), WORD) in ",.BRkv":
            kind = PERSON
        elif word in WEEKDAYS:
            kind = WORD
        if kind != SKIP:
            words.append(word)
            tags.append(kind or (NAME if word in names else WORD))
        position += length
    return Tagged(words, "".join(tags), language, text)


def _as_total(match: re.Match[str]) -> str:
    """Read "a second man died" as a toll of two."""
    return f" toll {_ORDINALS[match[1]]} ." if TAGS.get(match[2]) == PERSON else match[0]


def _at(words: list[str], position: int) -> str:
    return words[position] if 0 <= position < len(words) else ""


def _longest_phrase(words: list[str], start: int) -> tuple[str, int]:
    if words[start] in _OPENERS:
        for length in range(min(_LONGEST_PHRASE, len(words) - start), 1, -1):
            if (phrase := " ".join(words[start : start + length])) in TAGS:
                return phrase, length
    return words[start], 1


def _counts(words: list[str], position: int) -> bool:
    """Whether the number here could count people, rather than be a date, measure or label."""
    before, after = _at(words, position - 1), _at(words, position + 1)
    number = int(words[position])
    if before in _NOT_BEFORE_COUNT or TAGS.get(after) == "U":
        return False
    if after == "-" and TAGS.get(_at(words, position + 2)) == "U":
        return False  # "a three-day strike"
    if TAGS.get(after) in ("Q", "k", "v", "D") and _at(words, position - 2) != "on":
        return not (1900 <= number < 2100 and before in ("in", "en", "em", "since"))
    if before == "-" and _MODEL.fullmatch(_at(words, position - 2)):
        return False
    month = _at(words, position + 2) if after in ("de", "of") else after
    if number <= 31 and (before in _MONTHS or month in _MONTHS):
        return False
    if before == "(" and after == ")":
        return False
    return not (
        1900 <= number < 2100 and TAGS.get(before) not in ("K", "W", "k", "v") and before != "to"
    )
