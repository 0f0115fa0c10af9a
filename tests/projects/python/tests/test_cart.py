from shop.cart import Cart


def test_empty() -> None:
    assert Cart().total() == 0
