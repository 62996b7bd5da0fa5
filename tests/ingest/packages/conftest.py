from tests.support.projects import lay_out

__all__ = ["lay_out"]
