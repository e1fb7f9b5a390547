import pytest

from tests.support.fake_model import facts


@pytest.fixture
def learn(api, model):
    """Says one thing, has the model propose these facts (each quoting all of it), and returns their outcomes."""

    def learn(said, *proposed, **options):
        quote = said if isinstance(said, str) else said["content"]
        model.script("extraction", facts(*({"quote": quote} | fact for fact in proposed)))
        return [result["outcome"] for result in api.say(said, extract="now", **options)["results"]]

    return learn
