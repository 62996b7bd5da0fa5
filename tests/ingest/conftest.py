from tests.support.projects import other, project, server

__all__ = ["other", "project", "server"]
