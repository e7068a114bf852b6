import pytest

from tests.web.news import EVICTIONS, offer_evictions
from tests.web.serving import texts

DRAFT = {"candidate": "offer", "name": "evictions", "phrases": "a forced eviction\r\n\r\n"}
CANDIDATES = "//*[contains(@class, 'candidate')]//h2"


@pytest.fixture(autouse=True)
def offered(store):
    offer_evictions(store)


def stored_types(monitor):
    return [event.type for event in monitor.events(all=True)]


def test_a_preview_shows_the_moves_and_makes_none(client, monitor):
    page = client.post("/types", data=DRAFT | {"action": "preview"})
    assert set(texts(page, "//*[@class='preview']//a")) == set(EVICTIONS)
    assert texts(page, "//form[@id='draft-offer']//input[@name='name']/@value") == ["evictions"]
    assert stored_types(monitor) == ["unclassified"] * 3


def test_accepting_moves_the_events_and_removing_moves_them_back(client, monitor):
    page = client.post("/types", data=DRAFT | {"action": "add"})
    assert not texts(page, CANDIDATES)
    assert "3 events" in texts(page, f"//*[@id='{page.url.fragment}']")[0]
    assert stored_types(monitor) == ["evictions"] * 3
    client.post("/types", data={"action": "remove", "name": "evictions"})
    assert stored_types(monitor) == ["unclassified"] * 3


def test_a_stale_form_is_told_of_the_decision(client):
    assert not texts(client.post("/types", data=DRAFT | {"action": "dismiss"}), CANDIDATES)
    page = client.post("/types", data=DRAFT | {"action": "add"})
    assert page.status_code == 422
    assert "already been dismissed" in texts(page, "//*[@role='alert']")[0]


def test_a_refused_name_keeps_the_draft(client):
    page = client.post("/types", data={"action": "add", "name": "attack", "phrases": "a raid"})
    assert page.status_code == 422
    assert "already a type 'attack'" in texts(page, "//form[@id='draft-']/*[@role='alert']")[0]
    assert texts(page, "//form[@id='draft-']//textarea") == ["a raid"]
