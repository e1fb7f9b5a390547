"""How words inflect, language by language. The tables are model-written, and hold the regular patterns only.

Stored terms have lost their accents, and those in Latin letters their English endings. Snowball's stemmers expect
words as they were written, and give one stem where an index needs to know all that a word's forms can start with.
"""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Grammar:
    script: str  # the first word of its letters' Unicode names
    function_words: str  # show that a text is in this language, and say nothing of its subject
    endings: tuple[str, ...]  # each pattern is slots parted by "+", in order; any slot may be empty
    letters: str = ""  # that few other languages use
    prefixes: str = ""  # one pattern
    shifts: str = ""  # "g>k": a root that ends in g before an ending may end in k without one
    compounds: bool = False  # it writes them as one word
    shortest_root: int = 3


_DOUBLED = " ".join(f"{letter}{letter}>{letter}" for letter in "bdfgklmnprst")
_LONG_VOWELS = " ".join(f"{vowel}{last}>{vowel}{vowel}{last}" for vowel in "aeou" for last in "dgklmnprst")

GRAMMARS = {
    "German": Grammar(
        "LATIN",
        """der die das den dem des ein eine einen einem einer ich du er sie wir mein meine meinen meinem meiner mir mich
        ist sind bin war habe hat haben hatte und oder nicht mit von zu zum zur für auf bei im am in an über was wie wo
        wann wer warum welche welcher welches welchen kann soll noch auch""",
        ("e en n er ern es s em nen se sen", "e en t st et est te ten test tet"),
        letters="ßäöü",
        prefixes="ge",
        compounds=True,
    ),
    "Dutch": Grammar(
        "LATIN",
        """de het een ik jij je hij zij wij we mijn mij me is zijn ben was heb heeft hebben had en of niet met van naar
        voor op bij in over wat hoe waar wanneer wie waarom welke welk dat dit kan moet ook nog""",
        ("e en n s eren je tje pje etje jes tjes etjes", "e en t te ten de den d"),
        prefixes="ge",
        shifts=f"z>s v>f {_DOUBLED} {_LONG_VOWELS}",
        compounds=True,
    ),
    "Swedish": Grammar(
        "LATIN",
        """jag du han hon vi min mitt mina mig är var har hade och eller inte med av till för på om i en ett den det vad
        hur när vem varför vilken vilket vilka att som kan ska""",
        ("a e en et n t ar er or r arna erna orna na + s", "a ar er ade at de te t it"),
        letters="åäö",
        shifts="kl>kel gl>gel tr>ter mm>m",
        compounds=True,
    ),
    "Danish and Norwegian": Grammar(
        "LATIN",
        """jeg du han hun vi min mit mitt mine mig meg er var har havde hadde og eller ikke med af av til for på om i en
        et den det hvad hva hvordan hvor hvornår når hvem hvorfor hvilken hvilket hvilke at som kan skal""",
        ("a e en et n t er r ene erne ne + s", "e er ede et te t de"),
        letters="åæø",
        shifts=f"kl>kel gl>gel tr>ter {_DOUBLED}",
        compounds=True,
    ),
    "Finnish": Grammar(
        "LATIN",
        """minä sinä hän me minun minulla minulle on olen oli ovat ja tai ei en mikä mitä missä milloin kuka miksi miten
        kuinka että se tämä kanssa onko""",
        (
            "a e i o u oi ei + n t a ta ja en an in on un ssa sta lla lta lle ksi na den jen hin + ni si mme nne nsa",
            "nen + ni",
        ),
        letters="äö",
        shifts="k>kk p>pp t>tt d>t nn>nt ng>nk ll>lt v>p s>nen ks>s",
        compounds=True,
    ),
    "Hungarian": Grammar(
        "LATIN",
        """a az egy én te ő mi nekem van volt vagyok és vagy nem hogy mit hol mikor ki miért hogyan milyen melyik is
        meg ez""",
        (
            "k ok ek ak m om em am d od ed ja je a e nk unk im aim eim i ai ei"
            " + t ot et at ban ben ba be bol nak nek val vel ra re rol on en n nal nel hoz hez tol ig ert",
        ),
        letters="őű",
        compounds=True,
    ),
    "Turkish": Grammar(
        "LATIN",
        """ben sen o biz benim bana beni bir bu şu ve veya ile için ne nedir neydi nerede nereye nasıl kim neden hangi
        kaç mi mı mu mü var yok çok da de hakkında zaman""",
        (
            "lar ler + m im um n in un i u si su miz imiz umuz niz iniz unuz"
            " + i u yi yu ni nu a e ya ye na ne da de ta te nda nde dan den tan ten ndan nden in un nin nun"
            " la le yla yle daki deki",
            "mak mek iyor iyorum iyorsun iyoruz uyor uyorum uyorsun uyoruz yor yorum mis mus acak ecek acagim ecegim",
            "di du ti tu + m n k niz nuz lar ler",
        ),
        letters="ığşç",
        shifts="g>k b>p d>t",
        shortest_root=2,
    ),
    "Polish": Grammar(
        "LATIN",
        """ja ty on ona my mój moja moje mojego mojej moim moich mnie mi jest są był była mam ma i lub nie z ze w we na
        do o od dla się co jak gdzie kiedy kto dlaczego jaki jaka jakie który która czy że to""",
        (
            "a e i o u y em om ie iem iu ia ow owi owie ami ach ego emu ej ym im ych ich ymi",
            "ać ić yć eć am asz amy ają ę isz imy ał ała ałem ałam ali ił iła iłem iłam ować uję uje ował owałem",
        ),
        letters="ąęłńśźż",
        shifts="c>k c>t dz>g dz>d rz>r k>ek c>iec",
    ),
    "Czech and Slovak": Grammar(
        "LATIN",
        """já ty on ona my můj moje mého mé mi mě je jsem jsou byl byla mám má a nebo ne s se v ve na do o od pro co jak
        kde kdy kdo proč jaký jaká jaké který která že to som môj čo ako""",
        (
            "a e i o u y em om ou ovi ove ov um am ami ach ech ich emi mi eho emu ym im ych ymi",
            "at it et am as ame aji im is ime al ala ali il ila ili ovat uji uje oval ovala",
        ),
        letters="ěřůčšž",
        shifts="c>k z>h k>ek c>ec",
    ),
    "Romanian": Grammar(
        "LATIN",
        """eu tu el ea noi meu mea mei mele este sunt am are și sau nu cu de la în pe pentru despre ce cum unde când
        cine care un o""",
        ("a e i u ul ului ua ea le ele ei ii ile ilor elor lor uri urile urilor", "a ez eaza at am ati esc este it"),
        letters="ășț",
    ),
    "Spanish": Grammar(
        "LATIN",
        """el la los las un una yo tú mi mis me su sus es son soy está estoy fue tengo tiene he y o no con de del al a
        en por para sobre qué cómo dónde cuándo quién cuál cuáles cuánto se lo""",
        (
            "a o e ito ita + s",
            "ar o as a amos an é aste ó aron aba aban ado ada ando aré ará aría",
            "er ir o es e emos imos en í iste ió ieron ía ían ido ida iendo",
        ),
        letters="ñ¿¡",
        shifts="c>z qu>c",
    ),
    "Portuguese": Grammar(
        "LATIN",
        """o a os as um uma eu você meu minha meus minhas me é são sou está estou foi tenho tem e ou não com de do da
        dos das em no na por para sobre que como onde quando quem qual quais quanto se""",
        (
            "a o e inho inha + s",
            "ar o as a amos am ei ou aram ava avam ado ada ando",
            "er ir o es e emos imos em i eu iu eram iram ia ido ida endo indo",
        ),
        letters="ãõç",
        shifts="oe>ao ae>ao ai>al ei>el oi>ol n>m qu>c",
    ),
    "French": Grammar(
        "LATIN",
        """le la les l un une des du de d je j tu il elle nous vous mon ma mes me moi est sont suis ai a était et ou ne
        pas avec à au aux en dans pour sur que qu quoi comment où quand qui quel quelle quels quelles pourquoi ce""",
        ("e + s x", "er e es ons ez ent é ée és ais ait aient ant erai era", "ir is it issons issez issent i ie"),
        letters="èêçœ",
        shifts="au>al au>ail nn>n ll>l tt>t eus>eur ric>eur v>f",
    ),
    "Italian": Grammar(
        "LATIN",
        """il lo la i gli le l un una uno io tu mio mia miei mie mi è sono ho ha era e o non con di del della dei a al
        alla da in nel nella per su che cosa come dove quando chi quale qual quali quanto perché si""",
        (
            "a e i o io ino ina ini",
            "are o i a iamo ate ano ato ata ati ando avo ava erò",
            "ere ire o i e iamo ete ite ono uto ito ita endo evo eva ivo",
        ),
        letters="ìò",
        shifts="ch>c gh>g",
    ),
    "Indonesian and Malay": Grammar(
        "LATIN",
        """saya aku kamu dia kami kita yang dan atau tidak dengan di ke dari untuk tentang apa bagaimana mana kapan
        siapa mengapa berapa ini itu ada adalah sudah punya""",
        ("kan an i + ku mu nya",),
        prefixes="ber be di ter me mem men meng pe pem pen peng per ke",
        shortest_root=4,
    ),
    "Russian": Grammar(
        "CYRILLIC",
        """я ты он она мы вы они мой моя моё мои моего моей моих мою моём меня мне у в во на с со к о об по за из от до
        для про и или но а не ли что как где когда кто почему какой какая какое какие сколько это есть был была было""",
        (
            "а я у ю е и ы о ь й ом ем ой ей ью ов ев ам ям ами ями ах ях ья ье ьи ьям ьями ьях ия ии ию ие ием ией",
            "ый ий ой ая яя ое ее ые ие ого его ому ему ым им ом ем ую юю ей ых их ыми ими",
            "ать ять аю яю аешь ает яет аем аете ают яют ал ала али ало ял яла яли + ся сь",
            "ить еть у ю лю ишь ит им ите ат ят ешь ет ем ут ют ил ила или ило ел ела ели + ся сь",
            "овать ую уешь ует уем уют овал овала овали + ся сь",
        ),
        shifts="к>ок к>ек ц>ец н>ен",
    ),
    "Ukrainian": Grammar(
        "CYRILLIC",
        """я ти він вона ми ви вони мій моя моє мої мого моєї мене мені у в на з із до для про від і й та або але не чи
        що як де коли хто чому який яка яке які скільки це є був була було""",
        (
            "а я у ю е є и і о ь й ом ем ою ею єю ові еві ів ей ам ям ами ями ах ях",
            "ий ій а я е і ого ому им ім у ю ої ою их іх ими",
            "ати яти ити іти аю аєш ає аємо ають ав ала али ив ила или ить ять увати ую ує ював ювати юю ює + ся",
        ),
        letters="іїєґ",
        shifts="ц>к з>г к>ок ц>ец от>іт ол>іл ов>ів ок>ік",
    ),
    "Greek": Grammar(
        "GREEK",
        """ο η το οι τα του της των τον την τους τις ένα ένας μια εγώ μου με σε στο στη στην στον από για και ή δεν
        είναι έχω τι πώς πού πότε ποιος ποια ποιο γιατί να θα""",
        (
            "ος ου ο ε οι ων ους α ας ες η ης ι ιου ια ιων εις εων ατος ατα ατων",
            "ω εις ει ουμε ετε ουν α ες ε αμε αν αω αει ησα ησε",
        ),
    ),
    "Arabic": Grammar(
        "ARABIC",
        "أنا أنت هو هي نحن في من إلى على عن مع و أو لا ما ماذا كيف أين متى لماذا هل كم أي هذا هذه الذي التي كان أن لي",
        ("ة ه ات ان ين ون ية ى ا", "ت ات + ي ك ه ها نا كم هم"),
        prefixes="ال وال بال فال كال لل و ب ل",
    ),
    "Persian": Grammar(
        "ARABIC",
        "من تو او ما شما در از به با برای و یا را که این آن است هست بود چه چی کجا کی چرا چطور کدام آیا یک",
        ("ها های ان ات + ی ای م ام ت ش اش مان تان شان یم", "ن م ی یم ید ند ه"),
        letters="پچژگکی",
        shortest_root=2,
    ),
    "Hebrew": Grammar(
        "HEBREW",
        "אני אתה את הוא היא אנחנו של שלי לי עם על אל או לא כן מה איך איפה מתי מי למה איזה כמה האם זה זאת יש היה",
        ("ה ת ים ות", "ת ות + י ך ו נו כם יו"),
        prefixes="ה ו ב ל מ ש וה וב ול מה שה",
        shifts="כ>ך מ>ם נ>ן פ>ף צ>ץ",
    ),
    "Hindi": Grammar(
        "DEVANAGARI",
        """मैं मैंने तुम आप वह यह हम मेरा मेरी मेरे मुझे का की के को में से पर ने और या नहीं है हैं हूँ था थी थे क्या कैसे कहाँ कब
        कौन क्यों कितना एक""",
        ("ा े ी ों ें ो ियाँ ियां ियों एँ एं ओं ाएँ ाएं ाओं", "ना ने नी ता ती ते ा ी े या ूँगा ेगा ेगी कर"),
        shortest_root=2,
    ),
    "Bengali": Grammar(
        "BENGALI",
        "আমি তুমি আপনি সে আমরা আমার আমাকে এবং ও বা না কি কী কোথায় কখন কে কেন কোন কত এই একটি আছে ছিল",
        ("টা টি গুলো গুলি রা েরা দের + র ের কে তে ে য়",),
    ),
}

# Terms of the commonest words of the languages with compounds. Hundreds of messages in one of them hold some.
COMPOUNDING_MARKERS = ["und", "ich", "ist", "het", "een", "och", "jag", "og", "jeg", "olen", "etta", "hogy", "egy"]
