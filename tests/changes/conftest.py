from tests.support.projects import project, server

__all__ = ["project", "server"]
