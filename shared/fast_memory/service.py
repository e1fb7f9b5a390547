"""Everything that an operation needs, built once for each process. Nothing connects until it is used."""

from dataclasses import dataclass
from functools import cache, partial

from fast_memory.adapters import credentials
from fast_memory.adapters.bedrock_embeddings import BedrockEmbedder
from fast_memory.adapters.cache import Cache
from fast_memory.adapters.chat_model import ChatModel
from fast_memory.adapters.embeddings import Embedder, OpenAIEmbedder, RemoteEmbedder
from fast_memory.adapters.erasure_log import ErasureLog, erasure_log
from fast_memory.adapters.local_embeddings import LOCAL_MODELS, LocalEmbedder
from fast_memory.adapters.openai_model import OpenAIModel
from fast_memory.adapters.postgres import Database
from fast_memory.adapters.queue import Queue, SqsQueue
from fast_memory.adapters.schedule_table import ScheduleTable
from fast_memory.knowledge.folder import Knowledge, load_knowledge
from fast_memory.knowledge.profile import Profile
from fast_memory.settings import BEDROCK, Settings


@dataclass
class Service:
    settings: Settings
    knowledge: Knowledge
    database: Database
    schedule_table: ScheduleTable | None  # only for a database that pauses
    queue: Queue
    cache: Cache | None
    erasure_log: ErasureLog | None
    model: ChatModel | None
    embedding_model: str | None
    embedder: Embedder | None

    @property
    def profile(self) -> Profile:
        return self.knowledge.profile

    def close(self) -> None:
        self.database.close()
        if self.model:
            self.model.close()
        if isinstance(self.embedder, RemoteEmbedder):
            self.embedder.close()


@cache
def service() -> Service:
    settings = Settings.from_environment()
    embedding_model = settings.embedding_model or ("text-embedding-3-small" if settings.uses_openai_itself else "none")
    embedder = _embedder(embedding_model, settings)
    schedule_table = ScheduleTable(settings.schedule_table) if settings.schedule_table else None
    return Service(
        settings=settings,
        knowledge=load_knowledge(settings.knowledge_dir),
        database=_database(settings, schedule_table),
        schedule_table=schedule_table,
        queue=SqsQueue(settings.queue_url),
        cache=Cache(settings.cache_table, settings.cache_ttl_seconds) if settings.cache_table else None,
        erasure_log=erasure_log(settings),
        model=OpenAIModel(settings) if settings.has_model else None,
        embedding_model=embedding_model if embedder else None,
        embedder=embedder,
    )


def _database(settings: Settings, schedule_table: ScheduleTable | None) -> Database:
    url = partial(credentials.database_url, settings)
    return Database(url, pauses=True, note_use=schedule_table.note_use) if schedule_table else Database(url)


def _embedder(model: str, settings: Settings) -> Embedder | None:
    if model in LOCAL_MODELS:
        return LocalEmbedder(model)
    if model.startswith(BEDROCK):
        return BedrockEmbedder(model.removeprefix(BEDROCK))
    return None if model == "none" else OpenAIEmbedder(model, settings)
