"""Made-up facts, chat messages and questions about one life, the same for the same seed."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice, product
from string import Formatter

_WORDS = {
    "person": "Amara, Bruno, Chen, Dalia, Emil, Farah, Goran, Hana, Ivo, Jonas, Keiko, Lucia, Mateo, Nadia, Omar, "
    "Priya, Quentin, Rosa, Stefan, Tomas, Uma, Viktor, Wanda, Xavier, Yara, Zoltan, Ingrid, Kofi, Leila, Marek",
    "relative": "sister, brother, cousin, neighbour, colleague, aunt, uncle, flatmate, manager, niece, old friend",
    "city": "Lisbon, Oslo, Kyoto, Quebec, Nairobi, Lima, Prague, Seoul, Dublin, Austin, Naples, Hanoi, Porto, Tallinn, "
    "Denver, Lyon, Krakow, Cairo, Perth, Bergen, Seville, Mumbai, Quito, Vienna, Glasgow, Osaka, Tunis, Riga",
    "food": "pho, falafel, risotto, dumplings, paella, lentil soup, tacos, gnocchi, kimchi, oysters, pancakes, curry, "
    "sourdough, ceviche, goulash, pad thai, mushroom pie, grilled sardines, baklava, porridge, olives, tiramisu",
    "hobby": "climbing, pottery, chess, birdwatching, sailing, knitting, gardening, cycling, photography, swimming, "
    "calligraphy, fencing, baking, kayaking, yoga, woodworking, salsa, astronomy, running, painting, skiing, archery",
    "thing": "laptop, bike, tent, espresso machine, guitar, sofa, camera, raincoat, telescope, backpack, dishwasher, "
    "desk lamp, mattress, keyboard, wetsuit, blender, bookshelf, helmet, record player, suitcase, drill, scarf",
    "quality": "cheap, sturdy, noisy, elegant, heavy, quiet, second-hand, compact, colourful, fragile, reliable, plain",
    "feeling": "excited, nervous, relieved, proud, tired, curious, disappointed, grateful, restless, hopeful, annoyed",
    "event": "wedding, conference, marathon, concert, job interview, exam, reunion, exhibition, workshop, festival, "
    "audition, house move, graduation, fundraiser, tournament, book launch",
    "trouble": "the rent went up, the train was cancelled, it rained all week, the deadline moved, the car broke down, "
    "the shop had closed, work got busy, the tickets sold out, the kitchen flooded, the dog ran off",
    "month": "January, February, March, April, May, June, July, August, September, October, November, December",
    "day": "Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday",
}
_CHOICES = {slot: words.split(", ") for slot, words in _WORDS.items()}
# Real text has a long tail of names, which decides the size of a keyword index and of Mem0's entity store.
_STARTS = "Ash Bram Cald Dun Elm Fern Glen Hart Ives Kirk Lang Marl Nor Oak Pen Red Stan Thorn Ull Wick Yar Bel Cor"
_MIDDLES = ("", "en", "ing", "er")
_ENDS = "ford ley wood ton bury mere gate holm dale wick stead brook field moor combe haven"
_CHOICES["place"] = ["".join(parts) for parts in product(_STARTS.split(), _MIDDLES, _ENDS.split())]

_FACTS = (
    "Went to a {event} in {city} with {person} last {month} and felt {feeling}",
    "Has a {relative} called {person} who lives in {city} and enjoys {hobby}",
    "Bought a {quality} {thing} at {place} Market in {month}, after {trouble}",
    "Prefers {food} to {food}, especially after {hobby}",
    "Goes {hobby} in {place} with {person} every {day} evening",
    "Is saving for a {quality} {thing} before the {event} in {month}",
    "Gave up {hobby} in {month} because {trouble}",
    "Learned to cook {food} from {person} {place}, a {relative} in {city}",
    "Lent the {thing} to {person} for a {event} at {place} Hall",
    "Feels {feeling} about the {event} on {day}, since {trouble}",
)
_QUESTIONS = (
    "What did I do with {person} in {city}?",
    "When did I buy the {quality} {thing}, was it {month}?",
    "Which {relative} told me about {food} and {hobby}?",
    "Can you suggest a {quality} present for {person}, who likes {hobby}?",
    "Why was I {feeling} about the {event} in {month}?",
    "What should I cook on {day} after {hobby}, maybe {food}?",
    "What was the {event} in {place} like?",
    "Do I need a {thing} for the {event} in {city}?",
)
_SAID = (
    "I went to a {event} in {city} with {person}, and honestly I felt {feeling} the whole time.",
    "My {relative} {person} keeps telling me to try {hobby} in {place}, but {trouble}.",
    "I finally bought a {quality} {thing} in {place} on {day}. Was that a mistake with the {event} coming up?",
    "We had {food} in {city} back in {month}, and I have been trying to make it at home ever since.",
    "I skipped {hobby} on {day} because {trouble}. I'm a bit {feeling} about it.",
)
_REPLIES = (
    "That sounds like quite a {event}. If you go back to {city}, leave a day for {hobby} and try the {food}.",
    "It is natural to feel {feeling} when {trouble}. Could {person} help out on {day}?",
    "A {quality} {thing} is a sensible choice for {hobby}. Prices tend to drop in {month}, so keep the receipt.",
)


def _distinct(templates: tuple[str, ...], seed: str) -> Iterator[str]:
    generator = random.Random(seed)
    parsed = [list(Formatter().parse(template)) for template in templates]
    seen: set[str] = set()
    repeats = 0
    while repeats < 1_000:
        parts = generator.choice(parsed)
        text = "".join(words + (generator.choice(_CHOICES[slot]) if slot else "") for words, slot, _, _ in parts)
        repeats = repeats + 1 if text in seen else 0
        if not repeats:
            seen.add(text)
            yield text


def facts(seed: str = "") -> Iterator[str]:
    return _distinct(_FACTS, seed)


def questions(seed: str = "") -> Iterator[str]:
    return _distinct(_QUESTIONS, seed)


def take(texts: Iterator[str], count: int) -> list[str]:
    taken = list(islice(texts, count))
    if len(taken) < count:
        raise ValueError(f"the templates ran out before {count:,} distinct texts")
    return taken


def messages(count: int, seed: str = "") -> list[dict[str, str]]:
    """A user and an assistant in turn, ten minutes apart, ending now."""
    speakers = (("user", _distinct(_SAID, seed)), ("assistant", _distinct(_REPLIES, seed)))
    now = datetime.now(UTC)
    chat = []
    for number in range(count):
        role, texts = speakers[number % 2]
        said_at = now - timedelta(minutes=10 * (count - number))
        chat.append({"id": f"m{number}", "role": role, "content": next(texts), "created_at": said_at.isoformat()})
    return chat
