"""Claude on Amazon Bedrock and Google Vertex AI, with each cloud's usual credentials."""

import os
from typing import Any

from docshelf.assistant.providers.claude import Claude


class Bedrock(Claude):
    name = "bedrock"
    credentials = "your AWS credentials and AWS_REGION"
    address_setting = "ANTHROPIC_BEDROCK_BASE_URL"

    def _connect(self) -> Any:
        from anthropic import AnthropicBedrock

        return AnthropicBedrock()


class Vertex(Claude):
    name = "vertex"
    credentials = "your Google Cloud credentials, ANTHROPIC_VERTEX_PROJECT_ID and CLOUD_ML_REGION"
    address_setting = "ANTHROPIC_VERTEX_BASE_URL"

    def _connect(self) -> Any:
        from anthropic import AnthropicVertex

        return AnthropicVertex(access_token=os.environ.get("CLOUDSDK_AUTH_ACCESS_TOKEN") or None)
