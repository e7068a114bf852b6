from tests.released.surface import released, today


def test_nothing_that_was_released_is_removed_or_renamed():
    assert released()
    assert sorted(released() - today()) == []
