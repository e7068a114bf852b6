"""Added and emerging types, with the real models."""

import datetime as dt

import pytest

from tests.fakes import PUBLISHED, article

pytestmark = pytest.mark.models

MINES = [
    "Three soldiers were killed on Tuesday when their truck hit a mine near Gao.",
    "Deux gendarmes ont été tués mardi par un engin explosif improvisé sur la route de Dori.",
    "Un campo minado mató el martes a un soldado que patrullaba en Tibú.",
    "Uma mina explodiu sob um camião militar em Macomia na terça-feira e matou dois soldados.",
    "مقتل ثلاثة جنود بانفجار عبوة ناسفة استهدفت مدرعتهم في العريش",
    "Под Белгородом автомобиль подорвался на мине, погиб водитель",
    "На Херсонщині авто підірвалося на російській міні, загинув водій",
    "बीजापुर में नक्सलियों ने आईईडी से सुरक्षाबलों का वाहन उड़ाया, दो जवान शहीद",
]
OTHERS = [
    "Gunmen shot dead three soldiers at a checkpoint in Bannu on Tuesday.",
    "Un kamikaze s'est fait exploser mardi dans un marché de Maroua, tuant six personnes.",
    "Росіяни обстріляли Нікополь з артилерії, загинув чоловік",
]


def test_english_phrases_find_reports_in_all_eight_languages(monitor):
    monitor.run(map(article, [*MINES, *OTHERS]))
    moves = monitor.add_type("mine", ["a roadside bomb", "a vehicle hitting a mine"])
    assert {each.text for move in moves for each in move.event.sentences} == set(MINES)


def daily(texts):
    return [
        article(text, published=PUBLISHED + dt.timedelta(day)) for day, text in enumerate(texts)
    ]


def test_a_rare_kind_is_announced_by_name_and_usual_ones_are_not(monitor):
    towns = ["Lyon", "Accra", "Quito", "Cebu"]
    hoaxes = [
        "Schools in Lyon were evacuated today after a bomb threat that proved false.",
        "A bomb threat emptied the law courts of Accra this morning. Police found nothing.",
        "Quito's airport closed for two hours today over a hoax bomb threat.",
        "Shoppers fled a mall in Cebu today after an emailed bomb threat.",
    ]
    usual = [
        "A bus overturned near {} today, killing four passengers.",
        "Teachers marched through {} today to demand higher pay.",
        "Police in {} seized 40 kg of cocaine today and arrested two dealers.",
    ]
    articles = [each for text in usual for each in daily(map(text.format, towns))] + daily(hoaxes)
    monitor.run(sorted(articles, key=lambda each: each.published))
    assert [alert.suggested_name for alert in monitor.emerging_types()] == ["bomb_threat"]
