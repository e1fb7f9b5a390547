"""The dialect of `/v1/responses`. The provider is sent a chat completion request, which all of them take."""
