from tests.conftest import own_folders  # noqa: F401 - a fixture
