from shop.cart import Cart
from shop.item import Book


def checkout(cart: Cart) -> int:
    # The total is final.
    return cart.total()


def order() -> int:
    cart = Cart()
    cart.add(Book("total"))
    return checkout(cart)


def ping(count: int) -> int:
    return pong(count - 1) if count else 0


def pong(count: int) -> int:
    rest = ping(count)
    return rest
