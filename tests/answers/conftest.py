from tests.support.asking import model, model_server, no_key, server, shelf, shelf_home

__all__ = ["model", "model_server", "no_key", "server", "shelf", "shelf_home"]
