from tests.support.git_hosts import host
from tests.support.repositories import git_home

__all__ = ["git_home", "host"]
