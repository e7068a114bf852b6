import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from tocsin.facts.place_datelines import dateline_end
from tocsin.facts.place_names import fold
from tocsin.facts.places import ArticlePlaces, Place


def locate(*sentences: str) -> Place | None:
    found = ArticlePlaces(sentences).locate(range(len(sentences)))
    return found[0] if found else None


def brief(place: Place | None) -> str:
    return f"{place.country} {fold(place.town or '')}".strip() if place else ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Namesakes and datelines
        ("NAIROBI (Wire) - Gunmen fought troops in Tripoli, northern Lebanon.", "LB tripoli"),
        ("Militias clashed in Tripoli on Tuesday.", "LY tripoli"),
        ("A man was shot in Paris, Texas, on Monday.", "US paris"),
        ("Marchers filled a park in Portland, Maine.", "US portland"),
        ("Two were shot in Birmingham, Ala., on Monday.", "US birmingham"),
        ("Two were shot in Athens, GA on Monday.", "US athens"),
        ("KARACHI (Wire) - Farmers marched in Hyderabad.", "PK hyderabad"),
        ("JOS, Nigeria (Wire) - Gunmen killed five farmers on Tuesday.", "NG"),
        ("JOS, Nigeria (Wire) - Traders marched here on Tuesday.", "NG jos"),
        ("Kenyan police broke up a march in the capital on Tuesday.", "KE nairobi"),
        ("Thousands marched in Tbilisi, Georgia.", "GE tbilisi"),
        ("Thousands marched in Atlanta, Georgia.", "US atlanta"),
        ("Rebels fired missiles at U.S. forces in Djibouti.", "DJ djibouti"),
        ("Jets struck depots in the Eritrean ports of Assab and Massawa.", "ER assab"),
        ("Chicago police arrested marchers in Grant Park.", "US chicago"),
        ("Two were shot in Grant Park, Illinois, south of Chicago.", "US grant park"),
        # Towns, regions and countries
        ("Police fired tear gas at teachers marching in Nakuru on Tuesday.", "KE nakuru"),
        ("The toll from the Baidoa market bombing rose to six.", "SO baidoa"),
        ("Jets bombed a depot near Omdurman overnight.", "SD omdurman"),
        ("Gunmen raided a village in Kano state.", "NG"),
        ("Shells fell in Idlib province.", "SY"),
        ("Doctors went on strike across Ghana.", "GH"),
        ("Raiders killed nine in Bokkos, 60 km south of Jos.", "NG bokkos"),
        ("Raiders killed nine in Zwangkur, 15 km south of Jos.", "NG jos"),
        ("Raiders killed nine in Zwangkur, 400 km south of Jos.", "NG"),
        ("Jets struck a bakery in Maaret al-Numan, Syria.", "SY maarrat an numan"),
        ("A strike killed four in Gaza.", "PS"),
        ("A strike killed four in Gaza City.", "PS gaza"),
        ("Israeli troops raided Jenin in the West Bank.", "PS janin"),
        ("Blasts were heard in Crimea.", "UA"),
        ("Fighting spread in the Donbas.", "UA"),
        ("Two soldiers died in Kashmir.", "IN"),
        ("Students rallied in Kiev.", "UA kyiv"),
        # Places that are not the scene
        ("An Israeli strike in southern Lebanon killed two.", "LB"),
        ("Russian drones hit Odesa overnight.", "UA odesa"),
        ("Washington condemned the killing of six villagers in Mali.", "ML"),
        ("Gunmen struck in Borno State, a spokesman in Abuja said.", "NG"),
        ("Six hurt in a raid in Yobe State were taken to a hospital in Maiduguri.", "NG"),
        ("Crowds protested against the war in Yemen outside an embassy in Oslo.", "NO oslo"),
        ("Rebels struck a base in Colombia, the army in Bogotá said.", "CO"),
        ("Atacaron una base en el Cauca, informó el ejército en Bogotá.", "CO"),
        # Names and words that are not places
        ("Police said Victoria Jackson was held in March.", ""),
        ("Brewer strikes deal as price war ends", ""),
        ("Man Hurt In Mobile Home Fire", ""),
        ("Activists gathered at the White House.", ""),
        # Headlines
        ("Car Bomb Kills Nine In Mogadishu Market", "SO mogadishu"),
        ("Teachers March In Nakuru Over Unpaid Wages", "KE nakuru"),
        ("Russia Strikes Kharkiv With Glide Bombs", "UA kharkiv"),
        ("RIOT POLICE CLEAR CAMP IN DHAKA", "BD dhaka"),
        # Spanish, Portuguese and Hindi
        ("Miles de personas marcharon en Londres el sábado.", "GB london"),
        ("Un comando mató a seis personas en un bar de Celaya, Guanajuato.", "MX celaya"),
        ("Los mineros bloquearon las calles en La Paz.", "BO la paz"),
        ("Los vecinos marcharon en Córdoba, Argentina.", "AR cordoba"),
        ("Hubo un ataque en el estado de Oaxaca.", "MX"),
        ("Os professores fizeram um protesto no Recife.", "BR recife"),
        ("Um homem foi morto em Campinas (SP) na terça.", "BR campinas"),
        ("दिल्ली में किसानों ने प्रदर्शन किया।", "IN delhi"),
        ("बिहार के मुजफ्फरपुर में भीड़ ने पथराव किया।", "IN muzaffarpur"),
        ("बिहार के औरंगाबाद में भीड़ ने पथराव किया।", "IN aurangabad"),
        ("सीकर में छात्रों ने धरना दिया।", "IN sikar"),
        ("हरदोई जिले में दो गुट भिड़ गए।", "IN"),
        ("इस मामले में एक युवक मारा गया।", ""),
    ],
)
def test_locate(text: str, expected: str) -> None:
    assert brief(locate(text)) == expected


@pytest.mark.parametrize(
    ("dateline", "rest"),
    [
        ("JOS, Nigeria (Wire) - ", "Gunmen struck."),
        ("RENO, Nev. (Wire) — ", "Nurses walked out."),
        ("LIMA, March 4 (Wire) - ", "Miners marched."),
        ("QUERÉTARO. ", "Los maestros marcharon."),
        ("QUERÉTARO.", ""),
        ("Culiacán, Sin.- ", "Hubo disparos."),
        ("जयपुर। ", "छात्रों ने धरना दिया।"),
        ("Patna: ", "Students blocked trains."),
        ("", "Police: two held after brawl"),
        ("", "BREAKING - Two held after brawl"),
        ("", "Sudan: dozens killed in raid"),
        ("", "Gunmen attacked Jos - again."),
        ("", "St. Louis nurses walked out."),
    ],
)
def test_dateline_end(dateline: str, rest: str) -> None:
    assert dateline_end(dateline + rest) == len(dateline)


def test_a_dateline_of_its_own_gives_only_the_country() -> None:
    assert brief(locate("QUERÉTARO.", "Los maestros bloquearon una carretera.")) == "MX"
    assert brief(locate("जयपुर।", "छात्रों ने धरना दिया।")) == "IN"
    assert brief(locate("जयपुर।", "शहर में छात्रों ने धरना दिया।")) == "IN jaipur"


def test_a_region_has_a_centre_and_a_country_has_none() -> None:
    region, town = locate("Raids in Plateau State."), locate("Raids in Jos.")
    assert region and town and region.region == town.region and region.lat is not None
    assert locate("Raids in Nigeria.") == Place("NG", None, None, None, None)


def test_a_round_up_has_a_scene_for_each_incident() -> None:
    places = ArticlePlaces(
        [
            "CAIRO (Wire) - A bomb killed two in Mosul.",
            "Baghdad condemned the attack.",
            "In Basra, dockers went on strike.",
            "Two Turkish drivers were hurt.",
        ]
    )
    assert [brief(places.scene(i)) for i in range(4)] == ["IQ mosul", "", "IQ basrah", ""]
    assert places.locate([1, 2, 3]) == (places.scene(2), 2)
    assert places.locate([]) is None


def test_the_rest_of_the_article_chooses_the_namesake_but_gives_no_town() -> None:
    places = ArticlePlaces(["Riots in Tripoli", "Lebanon's army moved in.", "Two were hurt."])
    assert brief(places.scene(0)) == "LB tripoli"
    found = places.locate([2])
    assert found and brief(found[0]) == "LB"


def test_a_byline_is_where_the_writer_is_and_a_standfirst_is_not() -> None:
    lead = "Police raided flats in Leipzig on Friday."
    assert brief(locate("Three held", "Ada Okonjo in Berlin", lead)) == "DE leipzig"
    assert (
        brief(locate("Pay row grows", "Teachers March in Berlin", "Schools shut.")) == "DE berlin"
    )


def test_the_headings_of_a_round_up_place_its_items() -> None:
    places = ArticlePlaces(["A day of anger", "DENVER", "Crowds rioted.", "BOSTON", "Few marched."])
    assert [brief(places.scene(index)) for index in (2, 4)] == ["US denver", "US boston"]


def test_washington_is_not_the_scene_of_its_strike_abroad() -> None:
    text = "WASHINGTON (Wire) - An American drone killed a Somali commander, the Pentagon said."
    assert brief(locate(text)) == "SO"


def test_any_thread_may_read() -> None:
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(locate, [f"Riots in {town}." for town in ("Lyon", "Accra", "Quito")])
    assert [brief(place) for place in found] == ["FR lyon", "GH accra", "EC quito"]


@pytest.mark.parametrize("piece", ["in Paris, ", "A.", "(", "में ", "'", "9"])
def test_an_enormous_sentence_is_quick(piece: str) -> None:
    locate("Riots in Lyon.")  # opens the index
    start = time.process_time()
    locate(piece * 200_000)
    assert time.process_time() - start < 5


FRAGMENTS = st.sampled_from(
    [*",.-():।²9", "in", "of", "km", "Jos", "Texas", "US", "al", "St.", "जयपुर", "में", "'s"]
)


@seed(1)
@settings(deadline=None, max_examples=200, database=None)
@given(st.lists(st.lists(FRAGMENTS | st.text(max_size=6)).map(" ".join), max_size=4))
def test_any_text_is_read(sentences: list[str]) -> None:
    places = ArticlePlaces(sentences)
    found = places.locate(range(len(sentences)))
    assert found is None or 0 <= found[1] < len(sentences)
    for index, sentence in enumerate(sentences):
        assert 0 <= dateline_end(sentence) <= len(sentence)
        assert places.scene(index) == ArticlePlaces(sentences).scene(index)


@pytest.mark.parametrize("town", ["Herat", "Córdoba"])
def test_a_town_is_spelt_as_newspapers_spell_it(town):
    place, _ = ArticlePlaces([f"Gunmen killed two people in {town} on Monday."]).locate([0])
    assert place.town == town
