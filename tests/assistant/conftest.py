import pytest

from tests.assistant.server import MODELS, model_server

__all__ = ["model_server"]


@pytest.fixture
def server(model_server):
    return model_server


@pytest.fixture(params=MODELS)
def model(request, server):
    return request.param
