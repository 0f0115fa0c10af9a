import json

from shop.item import Priced


class Cart:
    def __init__(self) -> None:
        self.items: list[Priced] = []

    def add(self, item: Priced) -> None:
        self.items.append(item)

    def total(self) -> int:
        """Sums the prices."""
        result = 0
        for item in self.items:
            result += item.price()
        return result

    def describe(self) -> str:
        return json.dumps(self.total())
