"""Folded, lower-case names of months and weekdays."""

from tocsin.facts.wording import phrases


def _numbered(first: int, *listings: str) -> dict[str, int]:
    return {
        spelling: number
        for listing in listings
        for number, entry in enumerate(phrases(listing), first)
        for spelling in entry.split("/")
    }


MONTHS = _numbered(
    1,
    "january february march april may june july august september october november december",
    """enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre
    diciembre""",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    """जनवरी फ़रवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर/सितम्बर अक्टूबर/अक्तूबर नवंबर/नवम्बर
    दिसंबर/दिसम्बर""",
)
SHORT_MONTHS = _numbered(1, "jan feb mar apr may jun jul aug sep/sept oct nov dec")
# Several of these are common words ("ago", "set", "out"), so they serve only in timestamps.
SHORT_IBERIAN_MONTHS = _numbered(1, "ene fev mar abr mai jun jul ago set out nov dic/dez")
WEEKDAYS = _numbered(
    0,
    "monday tuesday wednesday thursday friday saturday sunday",
    "lunes martes miércoles jueves viernes sábado domingo",
    "segunda terça quarta quinta sexta sábado domingo",
    "सोमवार मंगलवार बुधवार गुरुवार/गुरूवार/बृहस्पतिवार/वीरवार शुक्रवार शनिवार रविवार/इतवार",
)
