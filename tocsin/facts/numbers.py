"""Rewrite number words and grouped digits as plain digits, in four languages at once."""

import re

from tocsin.facts.wording import Language, numbered, phrases, valued

# One table serves all languages, because a headline is too short to identify reliably.
_VALUES = {
    **numbered(0, 1, """zero one two three four five six seven eight nine ten eleven twelve
        thirteen fourteen fifteen sixteen seventeen eighteen nineteen"""),
    **numbered(20, 10, "twenty thirty forty fifty sixty seventy eighty ninety"),
    **numbered(0, 1, """cero un/uno/una dos tres cuatro cinco seis siete ocho nueve diez once doce
        trece catorce quince dieciséis diecisiete dieciocho diecinueve veinte
        veintiún/veintiuno/veintiuna veintidós veintitrés veinticuatro veinticinco veintiséis
        veintisiete veintiocho veintinueve"""),
    **numbered(30, 10, "treinta cuarenta cincuenta sesenta setenta ochenta noventa cien/ciento"),
    **numbered(1, 1, """um/uma dois/duas três quatro cinco seis sete oito nove dez onze doze treze
        catorze/quatorze quinze dezesseis/dezasseis dezessete/dezassete dezoito
        dezenove/dezanove"""),
    **numbered(20, 10, """vinte trinta quarenta cinquenta sessenta setenta oitenta noventa
        cem/cento"""),
    **{
        stem + gender: value
        for stem, value in numbered(200, 100, """doscient/duzent trescient/trezent
            cuatrocient/quatrocent quinient/quinhent seiscient/seiscent setecient/setecent
            ochocient/oitocent novecient/novecent""").items()
        for gender in ("os", "as")
    },
    **numbered(10, 10, "decena/dezena veintena treintena cuarentena cincuentena"),
    **numbered(1, 1, """एक दो तीन चार पांच/पाच छह/छः/छ/छे सात आठ नौ दस ग्यारह बारह तेरह चौदह
        पंद्रह/पन्द्रह सोलह सत्रह अठारह/अट्ठारह उन्नीस बीस इक्कीस बाईस तेईस चौबीस पच्चीस छब्बीस
        सत्ताईस अट्ठाईस उनतीस तीस इकतीस बत्तीस तैंतीस चौंतीस पैंतीस छत्तीस सैंतीस अड़तीस उनतालीस
        चालीस इकतालीस बयालीस तैंतालीस चौवालीस पैंतालीस छियालीस सैंतालीस अड़तालीस उनचास"""),
    **numbered(50, 5, "पचास पचपन साठ पैंसठ सत्तर पचहत्तर अस्सी पचासी नब्बे पचानवे"),
}  # fmt: skip
_SCALES = valued(
    {
        12: "dozen docena dúzia दर्जन",
        100: "hundred centenar centena सौ",
        1000: "thousand mil millar हज़ार",
        100_000: "lakh लाख",
        1_000_000: "million millón millones milhão milhões",
    }
)
_HALVES = frozenset(phrases("half media meia आधा आधे"))
_JOINERS = frozenset(phrases("and y e"))
# A separator before exactly three digits groups thousands in every language: counts are whole.
_GROUPED = re.compile(r"[0-9]{1,3}(?:(?:[.,][0-9]{3}){1,3}|(?:,[0-9]{2}){1,2},[0-9]{3})")
_DECIMAL = re.compile(r"[0-9]{1,9}(?:[.,][0-9]{1,2})?")
_SPACED = re.compile(
    r"(?<![0-9,.])([0-9]{1,3})[ \u00a0\u202f](?=000\b)|(?<=[0-9])[\u00a0\u202f](?=[0-9]{3}\b)"
)


def close_up(text: str) -> str:
    """Join thousands set apart by a space. A plain space counts only before "000"."""
    return _SPACED.sub(r"\1", text)


def is_count(word: str) -> bool:
    """Whether a word from `to_digits` is a whole number of a believable length."""
    return word.isdecimal() and len(word) <= 9


def to_digits(words: list[str], language: Language) -> list[str]:
    """Replace each number with one word of digits. Other words keep their case."""
    lower = [word.lower() for word in words]
    result: list[str] = []
    position = 0
    while position < len(words):
        word = lower[position]
        end = position
        if word in _VALUES or word in _SCALES or word in _HALVES or word[0].isdigit():
            value, end = _read_number(lower, position, language)
        if end > position and not _is_name(words, position, language):
            if result and word in _SCALES and result[-1].lower() == "a":
                result.pop()
            result.append(str(value))
            position = end
        else:
            result.append(words[position])
            position += 1
    return result


def _is_name(words: list[str], position: int, language: Language) -> bool:
    """The UN, and the "dos" of Portuguese names in another language's text."""
    word = words[position]
    if word == "dos":
        return position + 1 < len(words) and words[position + 1].istitle()
    return word == "UN" and language != "es"


def _value(word: str, language: Language) -> int | None:
    if word in ("once", "dos", "un") and language != "es":
        return None
    if word in ("quince", "doze", "sete", "dez") and language == "en":
        return None
    return _VALUES.get(word)


def _read_number(words: list[str], start: int, language: Language) -> tuple[int, int]:
    """The number that begins at `start` and where it ends; at `start` if there is none."""
    first = words[start]
    total, part, position = 0, 0.0, start
    room = 1000  # the next word must be smaller than this to continue the number
    if first in _HALVES:
        position += 2 if words[start + 1 : start + 2] == ["a"] else 1
        scale = _SCALES.get(words[position]) if position < len(words) else None
        return (scale // 2, position + 1) if scale else (0, start)
    if _GROUPED.fullmatch(first):
        return int(re.sub("[.,]", "", first)), start + 1
    if first[0].isdigit():
        if not (_DECIMAL.fullmatch(first) and _SCALES.keys() & words[start + 1 : start + 2]):
            return 0, start
        part, position, room = float(first.replace(",", ".")), start + 1, 0
    end = position
    for position in range(end, min(len(words), start + 12)):
        word = words[position]
        if (value := _value(word, language)) is not None and value < room:
            part += value
            room = 100 if value >= 100 else 10 if value >= 20 and value % 10 == 0 else 0
        elif (scale := _SCALES.get(word)) and position == end:
            part, room = (part or 1) * scale, min(scale, 1000) if scale >= 100 else 0
            if scale >= 1000:
                total, part = total + round(part), 0
        elif position == end and (
            # English joins only hundreds with "and": "twenty and five" is two numbers.
            word == "-" or (word in _JOINERS and (word != "and" or room >= 100))
        ):
            continue
        else:
            break
        end = position + 1
    return total + round(part), end
