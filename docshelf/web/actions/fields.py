"""The limits on fields that several actions take."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

Budget = Annotated[int, Field(ge=1, le=10**9)]
Refs = Annotated[Sequence[str], Field(max_length=1000)]
