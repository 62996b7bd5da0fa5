import pytest

from tests.support.projects import other, project, server
from tests.support.teams import serving

__all__ = ["other", "project", "server"]


def publish(server, version, hours):
    files = {
        "docs/firing.md": f"# Firing\n\n## Cooling\n\nLet the kiln cool for {hours} hours.\n",
        "CHANGELOG.md": f"# Changes\n\n## {version}\n\n- Cooling takes {hours} hours.\n",
    }
    server.publish("glaze", version, files)


@pytest.fixture
def served(project):
    with serving() as running:
        yield running
