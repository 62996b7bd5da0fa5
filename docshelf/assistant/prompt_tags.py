"""Other people's text inside a prompt."""

import re

from docshelf.assistant.messages import version_remark
from docshelf.types import Passage

# Our own tags, and the control tokens of local models' chat templates.
_MARKUP = re.compile(
    r"<(?=[|｜]|\s{0,9}/?\s{0,9}(?:passage|search_result|contents|result|(?:start|end)_of_turn)\b|/s>)", re.I
)
_IN_ATTRIBUTE = str.maketrans({"<": "&lt;", '"': "&quot;", "\n": " "})


def tagged(tag: str, text: str, **attributes: object) -> str:
    """The text between tags that it cannot close or imitate."""
    labels = "".join(f' {name}="{str(value).translate(_IN_ATTRIBUTE)}"' for name, value in attributes.items())
    return f"<{tag}{labels}>\n{_MARKUP.sub('&lt;', text)}\n</{tag}>"


def title_of(passage: Passage) -> str:
    """With its version, and whether it is stale: Claude's search results have no other place for them."""
    return (
        f"{' > '.join(passage.headings) or passage.page}{version_remark(passage)}{' (stale)' * passage.stale}"
    )
