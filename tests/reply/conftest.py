import pytest

from textling import ReplySuggester


@pytest.fixture(scope="session")
def suggester():
    return ReplySuggester()
