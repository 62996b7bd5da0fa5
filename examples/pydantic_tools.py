"""Pydantic models as tools: the model chooses one, or is made to use one, and fills it in."""

from typing import Literal

from pydantic import BaseModel, Field

from docshelf.assistant import Chat


class WeatherSearch(BaseModel):
    """Get the weather at an airport."""

    airport_code: str = Field(description="Three letters, such as SFO", pattern="^[A-Z]{3}$")
    unit: Literal["celsius", "fahrenheit"] = "celsius"


class ArtistSearch(BaseModel):
    """Get the names of an artist's songs."""

    artist: str = Field(description="The artist's name")
    count: int = Field(5, description="How many songs", ge=1)


chat = Chat(tools=[WeatherSearch, ArtistSearch])  # bound once, for every prompt
for prompt, tool_choice in [
    ("What is the weather in San Francisco?", None),
    ("Name three songs by Nina Simone.", None),
    ("I am flying to Lisbon.", "WeatherSearch"),
]:
    reply = chat(prompt, tool_choice=tool_choice)
    print(prompt, "->", [call.result.error or call.result.content for call in reply.tool_calls] or reply.text)
