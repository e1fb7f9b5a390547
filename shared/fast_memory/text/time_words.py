"""The words of time phrases, language by language, with their English. The tables are model-written.

Locale data (CLDR's, in Babel and dateparser) is for writing dates: it has one wording of each phrase, and no seasons.

An entry is `English=word|word`. A list's entries are its words in order. `before` is an "ago" that comes first, `skip`
is a word inside a phrase that adds nothing, and `other` is one that only looks like part of a phrase.
"""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class TimeWords:
    script: str  # as in grammars.py
    entries: str
    numbers: str  # from one
    months: str
    seasons: str  # from spring
    weekdays: str = ""  # from Monday
    shared: str = ""  # words that mean something else in another language, as "hier" does in German


def _numbered(sign: str, numerals: str = "") -> str:
    """Months that are called by their numbers."""
    names = numerals.split() or [""] * 12
    return ", ".join(f"{n}{sign}" + (f"|{name}{sign}" if name else "") for n, name in enumerate(names, 1))


_HAN_NUMERALS = "一 二 三 四 五 六 七 八 九 十 十一 十二"

TIME_WORDS = {
    "German": TimeWords(
        "LATIN",
        """today=heute, yesterday=gestern, day before yesterday=vorgestern, last night=letzte nacht, before=vor,
        last=letzte|letzten|letztes|letzter|letztem|vergangene|vergangenen|vergangenes|vorige|vorigen|voriges,
        this=diese|diesen|dieses|dieser|diesem, in=im|am|seit|anfang|mitte|ende|im jahr, day=tag|tage|tagen,
        week=woche|wochen, month=monat|monats|monate|monaten, year=jahr|jahres|jahre|jahren, weekend=wochenende,
        few=ein paar|einigen|wenigen""",
        "einem|einer, zwei, drei, vier, fünf, sechs, sieben, acht, neun, zehn, elf, zwölf",
        "januar|jänner, februar, märz, april, mai, juni, juli, august, september, oktober, november, dezember",
        "frühling|frühjahr, sommer, herbst, winter",
        "montag, dienstag, mittwoch, donnerstag, freitag, samstag, sonntag",
    ),
    "Dutch": TimeWords(
        "LATIN",
        """today=vandaag|vanochtend|vanmorgen, yesterday=gisteren|gisteravond, day before yesterday=eergisteren,
        ago=geleden, last=vorige|vorig|afgelopen|laatste, this=deze|dit, in=in|in de|op|sinds, day=dag|dagen,
        week=week|weken, month=maand|maanden, year=jaar|jaren, weekend=weekend, few=een paar|enkele""",
        "een, twee, drie, vier, vijf, zes, zeven, acht, negen, tien, elf, twaalf",
        "januari, februari, maart, april, mei, juni, juli, augustus, september, oktober, november, december",
        "lente|voorjaar, zomer, herfst|najaar, winter",
        "maandag, dinsdag, woensdag, donderdag, vrijdag, zaterdag, zondag",
    ),
    "French": TimeWords(
        "LATIN",
        """today=aujourd'hui|ce matin, yesterday=hier, day before yesterday=avant-hier, before=il y a,
        last=dernier|dernière|derniers|dernières|passé|passée, this=ce|cet|cette, in=en|au|depuis|début|fin|mois de,
        day=jour|jours, week=semaine|semaines, month=mois, year=an|ans|année|années, weekend=week-end|weekend,
        few=quelques, skip=de l|er""",
        "un|une, deux, trois, quatre, cinq, six, sept, huit, neuf, dix, onze, douze",
        "janvier, février, mars, avril, mai, juin, juillet, août, septembre, octobre, novembre, décembre",
        "printemps, été, automne, hiver",
        "lundi, mardi, mercredi, jeudi, vendredi, samedi, dimanche",
        shared="hier",
    ),
    "Spanish": TimeWords(
        "LATIN",
        """today=hoy|esta mañana, yesterday=ayer|anoche, day before yesterday=anteayer|antier|antes de ayer,
        before=hace, last=pasado|pasada|pasados|último|última|últimos|últimas|anterior, this=este|esta,
        in=en|en el|desde|mes de, day=día|días, week=semana|semanas, month=mes|meses, year=año|años,
        weekend=fin de semana|finde, few=unos|unas|un par de|algunos|algunas|varios|varias, skip=de|del""",
        "un|una, dos, tres, cuatro, cinco, seis, siete, ocho, nueve, diez, once, doce",
        "enero, febrero, marzo, abril, mayo, junio, julio, agosto, septiembre, octubre, noviembre, diciembre",
        "primavera, verano, otoño, invierno",
        "lunes, martes, miércoles, jueves, viernes, sábado, domingo",
    ),
    "Portuguese": TimeWords(
        "LATIN",
        """today=hoje, yesterday=ontem, day before yesterday=anteontem, before=há|faz, ago=atrás,
        last=passado|passada|último|última|últimos|últimas, this=este|esta|neste|nesta|esse|essa|nesse|nessa,
        in=em|no|na|desde|mês de, day=dia|dias, week=semana|semanas, month=mês|meses, year=ano|anos,
        weekend=fim de semana|final de semana, few=uns|umas|alguns|algumas, skip=de|do""",
        "um|uma, dois|duas, três, quatro, cinco, seis, sete, oito, nove, dez, onze, doze",
        "janeiro, fevereiro, março, abril, maio, junho, julho, agosto, setembro, outubro, novembro, dezembro",
        "primavera, verão, outono, inverno",
        "segunda-feira, terça-feira, quarta-feira, quinta-feira, sexta-feira, sábado, domingo",
    ),
    "Italian": TimeWords(
        "LATIN",
        """today=oggi|stamattina, yesterday=ieri, day before yesterday=altro ieri|altroieri, ago=fa,
        last=scorso|scorsa|scorsi|scorse|passato|passata|ultimo|ultima|ultimi|ultime, this=questo|questa|quest,
        in=a|ad|in|nel|da|mese di, day=giorno|giorni, week=settimana|settimane, month=mese|mesi, year=anno|anni,
        weekend=fine settimana|weekend, few=qualche|alcuni|alcune|un paio di, skip=del|dell|dello""",
        "un|una, due, tre, quattro, cinque, sei, sette, otto, nove, dieci, undici, dodici",
        "gennaio, febbraio, marzo, aprile, maggio, giugno, luglio, agosto, settembre, ottobre, novembre, dicembre",
        "primavera, estate, autunno, inverno",
        "lunedì, martedì, mercoledì, giovedì, venerdì, sabato, domenica",
    ),
    "Polish": TimeWords(
        "LATIN",
        """today=dziś|dzisiaj, yesterday=wczoraj, day before yesterday=przedwczoraj, ago=temu,
        last=zeszły|zeszłym|zeszłego|zeszłej|zeszłą|ubiegłym|ubiegłego|ubiegłej|ostatni|ostatnim|ostatnich|ostatnie,
        this=tym|tego|tej|ten, in=w|we|od, day=dzień|dni|dniach, week=tydzień|tygodniu|tygodnia|tygodnie|tygodni,
        month=miesiąc|miesiącu|miesiąca|miesiące|miesięcy, year=rok|roku|lata|lat, weekend=weekend|weekendu,
        few=kilka|parę, 1 week ago=tydzień temu, 1 month ago=miesiąc temu, 1 year ago=rok temu,
        last summer=zeszłego lata|ubiegłego lata, this summer=tego lata, in spring=wiosną, in summer=latem,
        in autumn=jesienią, in winter=zimą""",
        "jeden, dwa|dwie, trzy, cztery, pięć, sześć, siedem, osiem, dziewięć, dziesięć",
        """stycznia|styczniu, lutego|lutym, marca|marcu, kwietnia|kwietniu, maja|maju, czerwca|czerwcu, lipca|lipcu,
        sierpnia|sierpniu, września|wrześniu, października|październiku, listopada|listopadzie, grudnia|grudniu""",
        "wiosny, lato, jesieni, zimy",
        "poniedziałek, wtorek, środę, czwartek, piątek, sobotę, niedzielę",
    ),
    "Turkish": TimeWords(
        "LATIN",
        """today=bugün|bu sabah, yesterday=dün, day before yesterday=evvelsi gün|önceki gün, ago=önce|evvel,
        last=geçen|geçtiğimiz|son, this=bu, day=gün|günde, week=hafta|haftaki|haftada, month=ay|ayki|ayda,
        year=yıl|yılki|yılda|yılında|sene|seneki, weekend=hafta sonu|haftasonu, few=birkaç,
        in winter=kışın, in spring=ilkbaharda|baharda, in autumn=sonbaharda""",
        "bir, iki, üç, dört, beş, altı, yedi, sekiz, dokuz, on",
        """ocak|ocakta, şubat|şubatta, mart|martta, nisan|nisanda, mayıs|mayısta, haziran|haziranda, temmuz|temmuzda,
        ağustos|ağustosta, eylül|eylülde, ekim|ekimde, kasım|kasımda, aralık|aralıkta""",
        "ilkbahar|bahar, yaz, sonbahar, kış",
        "pazartesi, salı, çarşamba, perşembe, cuma, cumartesi, pazar",
        shared="dün mart ekim kasım nisan",
    ),
    "Indonesian and Malay": TimeWords(
        "LATIN",
        """today=hari ini|tadi pagi, yesterday=kemarin|tadi malam, day before yesterday=kemarin lusa, last=lalu|lepas,
        past=terakhir, this=ini, in=pada|di|sejak, day=hari, week=minggu|pekan, month=bulan, year=tahun,
        weekend=akhir pekan, few=beberapa, 1 week=seminggu, 1 month=sebulan, 1 year=setahun, skip=yang,
        last week=minggu kemarin, last month=bulan kemarin, last year=tahun kemarin""",
        "satu, dua, tiga, empat, lima, enam, tujuh, delapan, sembilan, sepuluh",
        "januari, februari, maret, april, mei, juni, juli, agustus, september, oktober, november, desember",
        "musim semi, musim panas, musim gugur, musim dingin",
        "senin, selasa, rabu, kamis, jumat, sabtu, hari minggu",
    ),
    "Russian": TimeWords(
        "CYRILLIC",
        """today=сегодня, yesterday=вчера, day before yesterday=позавчера, ago=назад|тому назад,
        last=прошлый|прошлом|прошлой|прошлого|прошлую|прошлым|прошлое|прошлые|прошлых|прошедшей|прошедший,
        past=последний|последнюю|последние|последних, this=этот|этом|этой|этого|эту|этим|эти|этих, in=в|во|с,
        day=день|дня|дней, week=неделя|неделе|неделю|недели|недель, month=месяц|месяце|месяца|месяцев,
        year=год|году|года|лет, weekend=выходные|выходных, few=несколько|пару, 1 week ago=неделю назад,
        1 month ago=месяц назад, 1 year ago=год назад, 6 month=полгода, in spring=весной, in summer=летом,
        in autumn=осенью, in winter=зимой""",
        "один|одну, два|две, три, четыре, пять, шесть, семь, восемь, девять, десять",
        """января|январе, февраля|феврале, марта|марте, апреля|апреле, мая|мае, июня|июне, июля|июле, августа|августе,
        сентября|сентябре, октября|октябре, ноября|ноябре, декабря|декабре""",
        "весна|весну|весны, лето|лета, осень|осени, зима|зиму|зимы",
        "понедельник, вторник, среду, четверг, пятницу, субботу, воскресенье",
    ),
    "Ukrainian": TimeWords(
        "CYRILLIC",
        """today=сьогодні, yesterday=вчора|учора, day before yesterday=позавчора, ago=тому, last year=торік,
        last=минулий|минулого|минулому|минулої|минулій|минулу|минулих|минулі, past=останній|останні|останніх,
        this=цей|цього|цьому|цієї|цій|цих, in=в|у|з, day=день|дні|днів, week=тиждень|тижня|тижні|тижнів,
        month=місяць|місяця|місяці|місяців, year=рік|року|році|роки|років, weekend=вихідні|вихідних,
        few=кілька|декілька,
        1 week ago=тиждень тому, 1 month ago=місяць тому, 1 year ago=рік тому, in spring=навесні, in summer=влітку,
        in autumn=восени, in winter=взимку""",
        "один, два|дві, три, чотири, п'ять, шість, сім, вісім, дев'ять, десять",
        """січня|січні, лютого|лютому, березня|березні, квітня|квітні, травня|травні, червня|червні, липня|липні,
        серпня|серпні, вересня|вересні, жовтня|жовтні, листопада|листопаді, грудня|грудні""",
        "весни, літа, осені, зими",
        "понеділок, вівторок, середу, четвер, п'ятницю, суботу, неділю",
    ),
    "Arabic": TimeWords(
        "ARABIC",
        """today=اليوم, yesterday=أمس|الأمس|بالأمس|البارحة, day before yesterday=أول أمس|أول من أمس, before=قبل|منذ,
        last=الماضي|الماضية|السابق|الفائت, past=آخر, this=هذا|هذه, in=في|شهر, day=يوم|أيام|يوما,
        week=الأسبوع|أسبوع|أسابيع, month=الشهر|أشهر|شهور|شهرا, year=السنة|العام|سنة|عام|سنوات|أعوام,
        weekend=نهاية الأسبوع, few=بضعة|عدة, 1 week ago=قبل أسبوع|منذ أسبوع, 1 month ago=قبل شهر|منذ شهر,
        1 year ago=قبل سنة|منذ سنة|قبل عام|منذ عام, 2 day=يومين, 2 week=أسبوعين, 2 month=شهرين, 2 year=سنتين|عامين""",
        "واحد, اثنين, ثلاثة|ثلاث, أربعة|أربع, خمسة|خمس, ستة|ست, سبعة|سبع, ثمانية|ثماني, تسعة|تسع, عشرة|عشر",
        "يناير, فبراير, مارس, أبريل, مايو, يونيو, يوليو, أغسطس, سبتمبر, أكتوبر, نوفمبر, ديسمبر",
        "الربيع, الصيف, الخريف, الشتاء",
        "الاثنين, الثلاثاء, الأربعاء, الخميس, الجمعة, السبت, الأحد",
    ),
    "Hindi": TimeWords(
        "DEVANAGARI",  # कल is both yesterday and tomorrow, so it is left unread
        """today=आज, last night=कल रात, ago=पहले, last=पिछले|पिछला|पिछली|बीते, this=इस, day=दिन|दिनों,
        week=हफ्ते|हफ़्ते|हफ्ता|हफ़्ता|हफ्तों|सप्ताह, month=महीने|महीना|महीनों|माह, year=साल|वर्ष|सालों, weekend=वीकेंड|सप्ताहांत,
        few=कुछ""",
        "एक, दो, तीन, चार, पाँच|पांच, छह, सात, आठ, नौ, दस",
        "जनवरी, फरवरी|फ़रवरी, मार्च, अप्रैल, मई, जून, जुलाई, अगस्त, सितंबर, अक्टूबर, नवंबर, दिसंबर",
        "वसंत|बसंत, गर्मियों, पतझड़, सर्दियों",
        "सोमवार, मंगलवार, बुधवार, गुरुवार, शुक्रवार, शनिवार, रविवार",
    ),
    "Chinese": TimeWords(
        "CJK",
        """today=今天|今早, yesterday=昨天|昨晚, day before yesterday=前天, ago=前|之前|以前, past=过去|過去|最近,
        last week=上周|上週|上星期|上个星期|上個星期|上礼拜|上个礼拜,
        this week=这周|這週|本周|本週|这星期|这个星期|這個星期,
        last month=上个月|上個月|上月, this month=这个月|這個月|本月, last year=去年, this year=今年, 2 year ago=前年,
        last weekend=上周末|上週末|上个周末|上個週末, this weekend=这周末|这个周末|這個週末, day=天|日|号|號,
        week=周|週|星期|个星期|個星期, month=个月|個月, year=年, few=几|幾, few day ago=前几天|前幾天|前两天,
        6 month=半年, skip=的, other=目前|当前|提前|从前|晚上|早上|马上|网上|如今""",
        "一, 二|两|兩, 三, 四, 五, 六, 七, 八, 九, 十, 十一, 十二",
        _numbered("月", _HAN_NUMERALS),
        "春天|春季, 夏天|夏季, 秋天|秋季, 冬天|冬季",
    ),
    "Japanese": TimeWords(
        "CJK",
        """today=今日|今朝, yesterday=昨日|きのう|昨夜|昨晩, day before yesterday=一昨日|おととい, ago=前, past=過去,
        last week=先週, this week=今週, 2 week ago=先々週, last month=先月, this month=今月, 2 month ago=先々月,
        last year=去年|昨年, this year=今年, 2 year ago=一昨年, last weekend=先週末|先週の週末, this weekend=今週末,
        day=日|日間, week=週間, month=ヶ月|か月|カ月|ヵ月, year=年, few=数, 6 month=半年, this=この, skip=の""",
        _HAN_NUMERALS.replace(" ", ", "),
        _numbered("月", _HAN_NUMERALS),
        "春, 夏, 秋, 冬",
    ),
    "Korean": TimeWords(
        "HANGUL",
        """today=오늘, yesterday=어제|어젯밤, day before yesterday=그저께, ago=전, last=지난|저번, past=최근, this=이번,
        last year=작년|지난해, this year=올해, 2 year ago=재작년, day=일, week=주|주일, month=달|개월, year=년,
        weekend=주말, few=몇, few day=며칠, 2 day=이틀, 1 week=일주일, other=주제|주문|주소|주식|전화""",
        "한, 두, 세, 네, 다섯, 여섯",
        _numbered("월"),
        "봄, 여름, 가을, 겨울",
        "월요일, 화요일, 수요일, 목요일, 금요일, 토요일, 일요일",
    ),
    "Thai": TimeWords(
        "THAI",
        """today=วันนี้|เมื่อเช้า, yesterday=เมื่อวาน|เมื่อวานนี้|เมื่อคืน, day before yesterday=เมื่อวานซืน, last=ที่แล้ว|ก่อน|ที่ผ่านมา,
        this=นี้, day=วัน, week=สัปดาห์|อาทิตย์, month=เดือน, year=ปี, weekend=สุดสัปดาห์""",
        "หนึ่ง, สอง, สาม, สี่, ห้า, หก, เจ็ด, แปด, เก้า, สิบ",
        """มกราคม, กุมภาพันธ์, มีนาคม, เมษายน, พฤษภาคม, มิถุนายน, กรกฎาคม, สิงหาคม, กันยายน, ตุลาคม, พฤศจิกายน, ธันวาคม""",
        "ฤดูใบไม้ผลิ, ฤดูร้อน, ฤดูใบไม้ร่วง, ฤดูหนาว",
        "วันจันทร์, วันอังคาร, วันพุธ, วันพฤหัสบดี, วันศุกร์, วันเสาร์, วันอาทิตย์",
    ),
}
