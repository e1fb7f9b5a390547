"""The words that say whom a clause is about. The lists are model-written."""

import re
from functools import cache
from typing import Literal

from fast_memory.text.terms import spans, terms

Person = Literal["speaker", "listener", "third", "relation"]

_SPEAKER = """
    i im ive my me mine myself we our us ich mein meine meinen meinem meiner mir mich wir unser unsere
    je j mon mes moi nous notre yo mi mis conmigo nosotros nuestro nuestra eu meu minha io mio mia ik
    mijn wij jag jeg ben benim ja mój moja я мой моя моё мои мою моей моего меня мне мы наш наша أنا मैं
    मेरा मेरी मुझे 我 私 僕 俺 나 저 내 제
"""
_LISTENER = """
    you your yours yourself du dein deine deinen deinem deiner dir dich ihr ihre ihren ihrem ihnen tu
    tus te ti usted vous votre vos ton ta tes toi você teu tua tuo jij jouw sen senin twój twoja ты твой
    твоя твою твоей тебя тебе вы ваш ваша вашем вашей вашу вас вам أنت आप आपका 你 您
"""
_THIRD = """
    he she him his her hers they them their er il elle ils ella ellos ele ela lui lei hij zij он она они
    его её 他 她 彼
"""
_RELATIONS = """
    mother mum mom father dad parents son daughter child kid baby brother sister wife husband partner
    boyfriend girlfriend fiancé fiancée ex aunt uncle cousin niece nephew grandma grandpa grandmother
    grandfather grandson granddaughter friend colleague coworker boss manager neighbour neighbor
    roommate flatmate landlord dog cat people everyone someone mutter mama vater papa eltern sohn
    tochter bruder schwester frau freund freundin tante onkel oma opa kollege kollegin nachbar nachbarin
    hund katze mère père fils fille frère sœur femme mari copain copine ami amie oncle collègue voisin
    voisine chien madre padre padres hijo hija hermano hermana esposo esposa marido mujer novio novia
    amigo amiga tío tía primo abuelo abuela sobrino sobrina jefe jefa vecino vecina perro gato mãe pai
    filho filha irmão irmã figlio figlia fratello sorella moglie marito amico amica nonno nonna moeder
    vader zoon dochter broer zus vriend vriendin annem babam oğlum kızım kardeşim eşim arkadaşım matka
    ojciec syn córka brat siostra żona mąż мама мамы маме мать папа папы отец сын сына дочь дочка дочери
    брат брата сестра сестры жена жены муж мужа друг друга подруга бабушка дедушка коллега сосед соседка
    妈 母 爸 父 儿 哥 姐 弟 妹 妻 婆 爷 奶 叔 姨 舅 娘 息 兄 姉 友 猫 狗 犬
"""
_GRAMMAR = """
    al como con de del el en es esta la las lo los para por que se su un una y a o
    der die das den dem des ein eine einen einem einer ist sind bin hat habe im am an auf aus bei mit nach von zu
    zum zur und au aux avec dans du est et le les pour sur une ai suis da di do na no nos em um uma il
    per het een van op в во на с со к у о об из за по и а не что это 在 是 有 了 的 对 叫 今 年
"""
_POSSESSIVE = re.compile(
    r"(?i)my|our|your|[md]ein\w*|unser\w*|ihr\w+|ma|[mt]on|[mt]es|ta|tus?|[nv]otre|mis?|nuestr\w+|meu|minha|mi[oa]|mijn"
    r"|мо[йяеёию]\w*|[вн]аш\w*|тво\w+|的"
)
_GERMAN = re.compile(r"(?i)\b(?:der|dass?|eine[mnr]?|ein|ich|und|ist|[md]ein\w*|unser\w*|für|nicht|hatte)\b")
_RELATION_PAIRS = (
    "老公",
    "丈夫",
    "同事",
    "同学",
    "老师",
    "室友",
    "房东",
    "邻居",
    "孩子",
    "老板",
    "엄마",
    "아빠",
    "친구",
    "아들",
    "남편",
    "아내",
)
_NOT_RELATIONS = ("牛奶", "酸奶", "奶茶", "奶酪", "这儿", "那儿", "点儿", "会儿", "消息", "休息", "信息")


def person_at(text: str, word: tuple[int, int, str]) -> Person | None:
    """`word` is one of `spans(text)`."""
    start, end, term = word
    if end - start == 1 and not term.isascii():
        pairs = text[start - 1 : end], text[start : end + 1]
        if pairs[1] in _RELATION_PAIRS:
            return "relation"
        if any(pair in _NOT_RELATIONS for pair in pairs):
            return None
    written = text[start:end]
    if written in ("Us", "US") or (written in ("im", "Im", "IM") and is_german(text)):
        return None
    pronouns, relations = _tables()
    return pronouns.get(written.casefold().replace("’", "").replace("'", "")) or relations.get(term)


@cache
def _tables() -> tuple[dict[str, Person], dict[str, Person]]:
    """Pronouns go by their spelling, since their stems are too short to tell apart."""
    lists: dict[Person, str] = {"speaker": _SPEAKER, "listener": _LISTENER, "third": _THIRD}
    pronouns = {word: person for person, words in lists.items() for word in words.split()}
    return pronouns, {term: "relation" for _, _, term in spans(_RELATIONS)}


def is_german(text: str) -> bool:
    return _GERMAN.search(text) is not None


def is_possessive(word: str) -> bool:
    return _POSSESSIVE.fullmatch(word) is not None


def is_grammar(term: str) -> bool:
    """Articles, prepositions and the like, which the index keeps for other languages than English."""
    return term in _grammar_terms()


@cache
def _grammar_terms() -> frozenset[str]:
    return frozenset(terms(" ".join([_GRAMMAR, _SPEAKER, _LISTENER, _THIRD])))
