"""What search knows about English. Other languages are in grammars.py."""

from functools import cache
from pathlib import Path

STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any are arent as at be because been before being below
    between both but by can cannot cant could couldnt did didnt do does doesnt doing done dont down during each either
    else ever few for from further had hadnt has hasnt have havent having he her here hers herself him himself his how
    i if im in into is isnt it its itself ive just ll m many me might mine more most much must my myself no nor not of
    off on once only onto or other our ours ourselves out over own please re really s same shall she should shouldnt so
    some such t than that the their theirs them themselves then there these they this those through to too under until
    up us ve very was wasnt we were werent what when where whether which while who whom whose why will with wont would
    wouldnt you your yours yourself yourselves
    """.split()  # noqa: SIM905
)

# Forms that a stemmer cannot undo. Questions ask "did I buy", and messages say "I bought".
_IRREGULAR = """
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught child:children
    choose:chose,chosen come:came dig:dug draw:drew,drawn drink:drank drive:drove,driven eat:ate,eaten fall:fell,fallen
    feed:fed feel:felt fight:fought find:found fly:flew,flown foot:feet forget:forgot,forgotten freeze:froze,frozen
    get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held
    keep:kept know:knew,known lead:led learn:learnt lend:lent lose:lost make:made man:men mean:meant meet:met
    mouse:mice pay:paid ride:rode,ridden run:ran say:said see:saw,seen sell:sold send:sent shoot:shot sing:sang,sung
    sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen swim:swam,swum take:took,taken
    teach:taught tell:told think:thought throw:threw,thrown tooth:teeth understand:understood wake:woke,woken
    wear:wore,worn wife:wives win:won woman:women write:wrote,written
"""
BASE_FORMS = {
    form: base for base, forms in (entry.split(":") for entry in _IRREGULAR.split()) for form in forms.split(",")
}

# How the stems of a noun and of its adjective end, where the stemmer leaves them apart.
_DERIVED = """
    rgi:rg ogi:og ogi:ogist tegi:teg nomi:nom tomi:tom phi:ph api:apist nanc:nant epsi:ept emia:em exia:ex obia:ob
    renia:ren omnia:omniac tism:tist hma:hmat uma:umat hriti:hrit nosi:nos lysi:lyz xieti:xious geri:gic geri:geon
"""
DERIVED_ENDINGS = [tuple(pair.split(":")) for pair in _DERIVED.split()]


@cache
def common_terms() -> frozenset[str]:
    """The terms of everyday English words, which other languages' endings must not join: "car" and "care"."""
    lines = Path(__file__).with_name("english_terms.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(" ".join(line for line in lines if not line.startswith("#")).split())


# Indexed, but too common to show that two texts are about the same thing. The last lines do the job of stop words
# for the most used other languages, where dropping them would lose English words ("die", "son", "pain").
VAGUE_WORDS = """
    actually advice ago already always another anyone anything ask back bad best better big chat come conversation
    current currently day discuss earlier even every everything explain feel find first get give go good great happen
    hello help hey hi idea keep kind know last lately later let like little long look lot make may maybe mention month
    morning afternoon evening weekend
    need never new next night now often ok okay one past people previous put recent recently recommend recommendation
    remember remind right say see someone something start still suggest suggestion sure take talk tell thank thing think
    time tip today tomorrow tonight try two type use user usually want way week well year yes yesterday yet
    al como con cual de del el en es esta la las lo los mi mis para por que se su tengo un una y yo
    au avec ce dans des du est et il je le les ma mes mon ne pas pour quel quelle qui suis sur une
    bin das dem den der die ein eine habe ich ist mein meine mit nicht und von wie wo zu
    che da di em eu il meu minha nao os per qual sono um uma
"""
SMALL_TALK = """
    bye goodbye cheers cya hello hey hi thank thanks thx welcome ok okay alright cool awesome wow haha lol soon care
"""
TIME_WORDS = """
    ago last next recently since today tomorrow tonight yesterday morning night week weekend month year
    monday tuesday wednesday thursday friday saturday sunday
"""

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
SEASONS = ["spring", "summer", "autumn", "winter"]
