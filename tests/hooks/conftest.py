import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture
def place(tmp_path):
    from support import Place

    return Place(tmp_path / "a projéct")
