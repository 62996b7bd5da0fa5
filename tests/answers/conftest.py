from tests.support.asking import model, model_server, no_key, own_openai, server, shelf, shelf_home

__all__ = ["model", "model_server", "no_key", "own_openai", "server", "shelf", "shelf_home"]
