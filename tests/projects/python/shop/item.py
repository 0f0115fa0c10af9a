from abc import ABC, abstractmethod


class Priced(ABC):
    @abstractmethod
    def price(self) -> int: ...


class Book(Priced):
    def __init__(self, title: str) -> None:
        self.title = title

    def price(self) -> int:
        return 10

    def label(self) -> str:
        return self.title.strip()


class Ebook(Book):
    def price(self) -> int:
        return 5
