"""The same functions without annotations. They compile too, but every value stays an object."""


def sum(a, b):
    return a + b


def bubble_sort(data):
    """Sort the list in place, and return it."""
    for end in range(len(data) - 1, 0, -1):
        for i in range(end):
            if data[i] > data[i + 1]:
                data[i], data[i + 1] = data[i + 1], data[i]
    return data
