"""Two functions whose annotations let the compiler use machine integers and direct list access."""


def sum(a: int, b: int) -> int:
    return a + b


def bubble_sort(data: list[int]) -> list[int]:
    """Sort the list in place, and return it."""
    for end in range(len(data) - 1, 0, -1):
        for i in range(end):
            if data[i] > data[i + 1]:
                data[i], data[i + 1] = data[i + 1], data[i]
    return data
