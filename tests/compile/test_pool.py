from random import Random

import pytest

from profile_compiler.compile.pool import Pool

VALUES = [1, 1.0, True, None, "é\n", "x" * 200, "y" * 201, [], {"z": 1, "a": 2}, {"text": "y" * 201}]


@pytest.mark.parametrize("keeps_order", [False, True])
def test_a_copy_of_a_large_map_is_stored_as_it_would_be_alone(keeps_order):
    chance = Random(0)
    for _ in range(30):
        first = {f"key{n}": chance.choice(VALUES) for n in chance.sample(range(99), 20)}
        pool = Pool(keeps_order)
        pool.hold(first)
        for _ in range(10):
            copy = first | {name: chance.choice(VALUES) for name in chance.sample(list(first), 2)}
            alone = Pool(keeps_order)
            assert pool.hold(copy) == alone.hold(copy)
            assert alone.texts.items() <= pool.texts.items()
