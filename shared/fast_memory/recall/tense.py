"""Whether a question is about the past or about a change. Only then are earlier values recalled.

In doubt it is: an earlier value is shown with its dates, so it costs tokens and misleads nobody.
The cues are model-written.
"""

import re
from functools import cache

_CUES = r"""
    did|didn't|was|wasn't|were|weren't|had|used\ to
    |(?<!am\ )(?<!are\ )(?<!is\ )(?:i|we|he|she|they|you|who)(?:'ve|\ have|\ has
    |\ ever)?\ (?!need|feed)\w\w+ed
    |(?:have|has)\ (?:\w+\ ){1,4}(?:been|gone|become|grown|done|\w\w+ed)|before|previous\w*|former\w*|earlier|past
    |ago|ever|old(?<!how\ old)
    |(?:chang|switch|mov)(?:ed|es)|different|than\ (?:i|we|last)|since|history|over\ (?:time|the\ \w+)|originally
    |so\ far|trend
    |back\ (?:then|in|when)|at\ first|last\ (?:time|job|\w+day|week|month|year|spring|summer|autumn|fall|winter)
    |how\ many\ times|happened|ex
    |antes|anterior\w*|era|fue|fui|estuve|estaba|tenía|tuve|solía|\w\w+(?:aba|abas|aban)|\w{3,}ó|vivía|cambi(?:ado
    |os?)|he\ \w+[ai]do|cuántas\ veces
    |früher|vorher|davor|damals|zuvor|war(?=\ (?:ich|mein))|hatte|habe\ ich\ .*ge\w+|\w*(?:geändert|verändert)|bisher\w*
    |avant|auparavant|autrefois|ancien\w*|étais|était|avais|ai-je\ \w+é|habitais|travaillais|changé
    |prima|precedent\w*|ero|avevo|vivevo|abitavo|cambiat[oa]|antigamente|morava|tinha|mudou|vroeger|eerder|voorheen
    |woonde|veranderd
    |раньше|прежде|ранее|прошл\w+|бывш\w+|измени\w+|был[аио]?|я\ (?:\w+\ )?\w+ла?|wcześniej|kiedyś|dawniej|önce\w*
    |eskiden|سابقا|كنت|पहले
"""
_UNSPACED_CUES = (
    "以前|之前|过去|過去|曾经|原来|从前|当时|那时|去年|上次"
    "|变化|改变|[变换]了|几次|多少次|最初|前は|昔|でした|ました|예전|이전|전에|เคย"
)


def asks_about_the_past(text: str) -> bool:
    return _pattern().search(text.lower().replace("’", "'")) is not None


def without_past_cues(text: str) -> str:
    return _pattern().sub(" ", text.lower())


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{_CUES})\b|{_UNSPACED_CUES}", re.VERBOSE)
