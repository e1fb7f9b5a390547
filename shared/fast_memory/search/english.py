"""What search knows about English. Other languages are searched word for word."""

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
