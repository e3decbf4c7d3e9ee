"""One function for each fast path over mypyc's runtime."""

import math


def multiply(a: int, b: int) -> int:
    return a * b


def divide(a: int, b: int) -> float:
    return a / b


def to_float(a: int) -> float:
    return float(a)


def root(x: float) -> float:
    return math.sqrt(x)


def box(a: int) -> list[int]:
    return [a + 0, a - 1]


def item(items: list[object], index: int) -> object:
    return items[index]


def last(items: list[object]) -> object:
    return items[-1]


def number_at(items: list[int], index: int) -> int:
    return items[index] + items[0]


def replaced(items: list[object], index: int) -> list[object]:
    items[index] = index
    return items


def character(text: str, index: int) -> str:
    return text[index]


def size(text: str) -> int:
    return len(text)


def is_word(text: str) -> list[bool]:
    return [text == "ab", text == "", text == "é", text == "a\0"]


def starts(text: str, prefix: str) -> list[bool]:
    return [text.startswith(prefix), text.startswith((prefix, "b"))]


def stored(table: dict[object, int], key: object) -> dict[object, int]:
    table[key] = 1
    return table


def arguments(a: int, b: int = 2, *, c: int = 3) -> tuple[int, int, int]:
    return a, b, c


def depth(n: int) -> int:
    return 0 if n <= 0 else 1 + depth(n - 1)


def any_item(items, key):
    return items[key]


def any_replaced(items, key):
    items[key] = key
    return items


def any_sum(a, b):
    return a + b


def any_order(a, b):
    return [a < b, a <= b, a == b, a != b, a >= b, a > b, 1 if a else 0]
