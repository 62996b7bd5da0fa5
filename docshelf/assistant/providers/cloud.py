"""Claude on Amazon Bedrock and Google Vertex AI, with each cloud's usual credentials."""

import os
import re
from typing import Any

from docshelf.assistant.messages import Json
from docshelf.assistant.providers.base import Request
from docshelf.assistant.providers.claude import Claude

# On Bedrock only these take the API version that the SDK sends. An ARN does not say which model it is.
_FROM_4_7 = re.compile(r"claude-[a-z]+-(4-[7-9]\b|[5-9]|[1-9]\d)")
_EARLIER_VERSION = "bedrock-2023-05-31"


class Bedrock(Claude):
    name = "bedrock"
    credentials = "your AWS credentials and AWS_REGION"
    address_setting = "ANTHROPIC_BEDROCK_BASE_URL"
    extra = "anthropic[bedrock]"
    when_unknown = "Give an inference profile's id, such as bedrock:global.anthropic.claude-sonnet-5-5."

    def _body(self, request: Request) -> Json:
        earlier = {"extra_body": {"anthropic_version": _EARLIER_VERSION}}
        return super()._body(request) | ({} if _FROM_4_7.search(self.model) else earlier)

    def _connect(self) -> Any:
        from anthropic import AnthropicBedrock

        return AnthropicBedrock()


class Vertex(Claude):
    name = "vertex"
    credentials = "your Google Cloud credentials, ANTHROPIC_VERTEX_PROJECT_ID and CLOUD_ML_REGION"
    address_setting = "ANTHROPIC_VERTEX_BASE_URL"
    extra = "anthropic[vertex]"

    def _connect(self) -> Any:
        from anthropic import AnthropicVertex

        return AnthropicVertex(access_token=os.environ.get("CLOUDSDK_AUTH_ACCESS_TOKEN") or None)
