"""Folded, lower-case names of months and weekdays."""

from tocsin.facts.wording import numbered

MONTHS = {
    **numbered(1, 1, """january february march april may june july august september october
        november december"""),
    **numbered(1, 1, """enero febrero marzo abril mayo junio julio agosto septiembre/setiembre
        octubre noviembre diciembre"""),
    **numbered(1, 1, """janeiro fevereiro março abril maio junho julho agosto setembro outubro
        novembro dezembro"""),
    **numbered(1, 1, """जनवरी फ़रवरी मार्च अप्रैल मई जून जुलाई अगस्त सितंबर/सितम्बर अक्टूबर/अक्तूबर
        नवंबर/नवम्बर दिसंबर/दिसम्बर"""),
}  # fmt: skip
SHORT_MONTHS = numbered(1, 1, "jan feb mar apr may jun jul aug sep/sept oct nov dec")
# Several of these are common words ("ago", "set", "out"), so they serve only in timestamps.
SHORT_IBERIAN_MONTHS = numbered(1, 1, "ene fev mar abr mai jun jul ago set out nov dic/dez")
WEEKDAYS = {
    **numbered(0, 1, "monday tuesday wednesday thursday friday saturday sunday"),
    **numbered(0, 1, "lunes martes miércoles jueves viernes sábado domingo"),
    **numbered(0, 1, "segunda terça quarta quinta sexta sábado domingo"),
    **numbered(0, 1, "सोमवार मंगलवार बुधवार गुरुवार/गुरूवार/बृहस्पतिवार/वीरवार शुक्रवार शनिवार रविवार/इतवार"),
}
