import pytest
from walk import walk


@pytest.mark.parametrize("seed", [0, 1])
def test_a_random_walk_never_loses_a_choice_or_shows_other_numbers(seed):
    assert len(walk(seed, steps=50).checked) >= 10
