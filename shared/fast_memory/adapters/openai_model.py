"""Chat completions, from OpenAI, Amazon Bedrock or any server that speaks OpenAI's API."""

import json
import logging
import os
import socket
import threading
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import chain, takewhile
from typing import TYPE_CHECKING, Any

from fast_memory import deadline, observability
from fast_memory.adapters import aws, credentials
from fast_memory.adapters.adaptations import FOR_CHAT, Adaptations, Request
from fast_memory.adapters.chat_model import Chunk, Completion, Prompt, Tool, ToolRound
from fast_memory.adapters.openai_chunks import read_chunks
from fast_memory.adapters.openai_replies import read_completion
from fast_memory.adapters.read_ahead import ReadAhead
from fast_memory.adapters.refusals import Refusal
from fast_memory.errors import ModelDenied, ModelRefused, ModelThrottled, ModelTooSlow, ModelUnavailable
from fast_memory.settings import BEDROCK, OPENAI_URL, Settings

if TYPE_CHECKING:
    from openai import APIResponse, OpenAI

_MOST_SECONDS = 840
_SECONDS_TO_FINISH = 1.5  # kept back, to store the result and reply
_TICK_SECONDS = 0.1
_WHOLE: Chunk = {}  # follows the last chunk
_OUTPUT_LIMITS = {"max_completion_tokens", "max_tokens"}
_CALLERS_CHOICES = {"response_format", "reasoning_effort"}  # a caller would rather be refused than get less


def as_openai_tool(tool: Tool) -> dict[str, Any]:
    return {"type": "function", "function": tool._asdict()}


class OpenAIModel:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._adaptations = Adaptations(FOR_CHAT)
        self._clients: dict[bool, OpenAI] = {}
        self._creating = threading.Lock()  # or simultaneous first requests each make a client, and only one is closed

    @property
    def identity(self) -> object:
        return self._settings.model_url, self._request(Prompt([]), self._settings.model)

    def complete(self, prompt: Prompt, *, background: bool = False) -> Completion:
        model = (background and self._settings.background_model) or self._settings.model
        return self._ask(self._request(prompt, model))

    def relay(self, request: Request) -> Completion:
        return self._ask(self._with_defaults(request), keep=_CALLERS_CHOICES & request.keys())

    @contextmanager
    def stream(self, request: Request) -> Iterator[Iterator[Chunk | None]]:
        streamed = self._with_defaults(request) | {"stream": True, "stream_options": {"include_usage": True}}
        with self._open(streamed, keep=_CALLERS_CHOICES & request.keys()) as response:
            chunks = ReadAhead(_chunks_of(response), _TICK_SECONDS)
            try:
                yield _in_time(chunks)
            finally:
                if not chunks.has_ended(within=0.05):
                    _hang_up(response)
                    chunks.has_ended(within=_TICK_SECONDS)

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def _with_defaults(self, request: Request) -> Request:
        return _overlaid(self._settings.model_options if request["model"] == self._settings.model else {}, request)

    def _request(self, prompt: Prompt, model: str) -> Request:
        settings = self._settings
        messages = [{"role": said.role, "content": said.text} for said in prompt.messages]
        request: Request = {
            "model": model,
            "messages": [*messages, *chain.from_iterable(map(_tool_messages, prompt.tool_rounds))],
            "max_completion_tokens": settings.max_output_tokens,
            "store": False,
        }
        if settings.temperature is not None:
            request["temperature"] = settings.temperature
        if prompt.tools:
            request["tools"] = [as_openai_tool(tool) for tool in prompt.tools]
            request |= {"tool_choice": "none"} if prompt.must_answer else {}
        if wanted := prompt.reply_schema:
            schema = {"name": wanted.name, "schema": wanted.schema} | ({"strict": True} if wanted.strict else {})
            request["response_format"] = {"type": "json_schema", "json_schema": schema}
        return _overlaid(request, settings.model_options)

    def _ask(self, request: Request, keep: Collection[str] = ()) -> Completion:
        body = bytearray()
        with deadline.within(deadline.remaining() - _SECONDS_TO_FINISH), self._open(request, keep) as response:
            # The timeout is for each read, and some gateways keep a slow reply alive with white space.
            for chunk in response.iter_bytes():
                body += chunk
                if deadline.remaining() <= 0:
                    raise ModelTooSlow
        completion = read_completion(bytes(body))
        observability.count("TokensSpent", completion.usage["total_tokens"])
        return completion

    @contextmanager
    def _open(self, request: Request, keep: Collection[str]) -> Iterator["APIResponse[Any]"]:
        """A reply that the provider has accepted, still unread. Errors in reading it are translated too."""
        on_bedrock = self._is_on_bedrock(request["model"])
        if on_bedrock:
            request = request | {"model": request["model"].removeprefix(BEDROCK)}
        elif not self._settings.server_is_openai and "max_completion_tokens" in request:
            # A server that knows only the older name may pass over the newer one in silence.
            request = {"max_tokens": request["max_completion_tokens"]} | request
        with _translated_errors(), ExitStack() as responses:
            yield self._adaptations.send(request, partial(_post, self._client(on_bedrock), responses), keep=keep)

    def _is_on_bedrock(self, model: str) -> bool:
        """A name that a caller chose goes to the configured model's provider, so it sends memories nowhere new."""
        settings = self._settings
        return (model if model == settings.background_model else settings.model).startswith(BEDROCK)

    def _client(self, on_bedrock: bool) -> "OpenAI":
        with self._creating:
            if on_bedrock not in self._clients:
                self._clients[on_bedrock] = _new_client(self._settings, on_bedrock)
            return self._clients[on_bedrock]


def _chunks_of(response: "APIResponse[Any]") -> Iterator[Chunk]:
    pieces = response.iter_bytes()
    with _translated_errors():
        yield from read_chunks(pieces)
        yield _WHOLE
        deque(pieces, maxlen=0)  # only a connection that was read to its end is used again


def _in_time(chunks: Iterator[Chunk | None]) -> Iterator[Chunk | None]:
    for chunk in takewhile(lambda chunk: chunk is not _WHOLE, chunks):
        if deadline.remaining() < _SECONDS_TO_FINISH:
            raise ModelTooSlow
        yield chunk


def _hang_up(response: "APIResponse[Any]") -> None:
    """Closing alone would neither wake the thread that is reading, nor tell the provider to stop writing."""
    if not response.is_closed:  # or the connection may be another request's by now
        with suppress(OSError):
            response.http_response.extensions["network_stream"].get_extra_info("socket").shutdown(socket.SHUT_RDWR)


def _tool_messages(tool_round: ToolRound) -> Iterator[dict[str, Any]]:
    completion = tool_round.completion
    # The message goes back whole: a provider may need its reasoning or its signatures to go on.
    filled = {name: value for name, value in completion.message.items() if value not in (None, [])}
    yield {"role": "assistant", "content": None} | filled
    for call, result in zip(completion.tool_calls, tool_round.results, strict=True):
        yield {"role": "tool", "tool_call_id": call.id, "content": json.dumps(result, ensure_ascii=False)}


def _overlaid(under: Request, over: Request) -> Request:
    """The output limit has two names, and either one overrides both."""
    overridden = _OUTPUT_LIMITS if _OUTPUT_LIMITS & over.keys() else ()
    return {name: value for name, value in under.items() if name not in overridden} | over


def _new_client(settings: Settings, on_bedrock: bool) -> "OpenAI":
    from openai import OpenAI  # a third of a second, which a cached answer never pays

    logging.getLogger("openai").setLevel(logging.WARNING)  # its debug lines hold the prompt
    # No retries: the SDK's would wait past the deadline. Callers are told when to come back instead.
    if not on_bedrock:
        url = settings.model_url or OPENAI_URL
        return OpenAI(api_key=lambda: credentials.model_key(settings) or "none", base_url=url, max_retries=0)

    from openai.providers import bedrock

    try:
        region, endpoint = aws.bedrock_address()
    except aws.NoAccount as error:
        raise ModelDenied(str(error)) from None
    url = os.environ.get("AWS_BEDROCK_BASE_URL") or f"{endpoint}/openai/v1"
    return OpenAI(provider=bedrock(endpoint="runtime", region=region, base_url=url, api_key=None), max_retries=0)


def _post(client: "OpenAI", responses: ExitStack, request: Request) -> "APIResponse[Any]":
    import openai

    # As `extra_body`, the request goes out as it is, without the SDK walking through every message.
    opening = client.chat.completions.with_streaming_response.create(
        model=request["model"], messages=[], extra_body=request, timeout=deadline.timeout(_MOST_SECONDS)
    )
    try:
        return responses.enter_context(opening)
    except openai.APIStatusError as error:
        raise Refusal(error.status_code, error.response.headers, error.response.content, request) from None


@contextmanager
def _translated_errors() -> Iterator[None]:
    import httpx2
    import openai

    try:
        yield
    except Refusal as refusal:
        observability.note(provider=refusal.details)
        raise _as_error(refusal) from None
    except (openai.APIError, httpx2.HTTPError) as error:
        if isinstance(error, httpx2.ReadTimeout) or isinstance(error.__cause__, httpx2.ReadTimeout):
            raise ModelTooSlow from None
        raise ModelUnavailable("the model cannot be reached") from None
    except openai.OpenAIError:
        raise ModelDenied("the request cannot be signed; for Bedrock, check the AWS credentials") from None


def _as_error(refusal: Refusal) -> ModelUnavailable:
    cause = refusal.describe("model")
    if refusal.needs_the_owner:
        return ModelDenied(cause)
    if refusal.blames_the_request:
        return ModelRefused(cause, f"{refusal.message[:1000]} ({refusal.details})".lstrip())
    return ModelThrottled(cause, refusal.wait) if refusal.wait else ModelUnavailable(cause)
