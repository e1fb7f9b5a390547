# Model-written. Each pair is asked/stored. `forms` should match and `others` should not.
# Every third pair, from the first, may be used to tune the grammars. The rest are held out.
English:
  question: What did I say about {}?
  forms: >-
    allergic/allergy allergies/allergic pregnancy/pregnant epileptic/epilepsy anemia/anemic dyslexic/dyslexia
    autism/autistic asthma/asthmatic arthritic/arthritis anxious/anxiety surgery/surgeon therapist/therapy
    biology/biologist diagnosis/diagnosed photography/photographer economy/economic insomnia/insomniac injury/injured
    depression/depressed marriage/married piano/pianist cycling/cyclist dentist/dental retirement/retired
  others: >-
    car/care plan/planet bus/business policy/police party/part pet/Peter sport/transport rain/train battery/batter
    Daniel/Daniela Mario/Maria port/passport organ/organic cat/cater win/wine Martin/martini bar/barn ball/ballet
German:
  question: Was weißt du über {}?
  forms: >-
    Versicherung/Krankenversicherung Hund/Hunde Katze/Katzen Haus/Häuser Kinder/Kindern Arzt/Zahnarzt Buch/Büchern
    Wohnung/Wohnungen Urlaub/Sommerurlaub Fahrrad/Fahrräder Schwester/Schwestern Vertrag/Mietvertrages Freundin/Freundinnen
    kaufen/gekauft arbeiten/arbeitet wohne/wohnte Geburtstag/Geburtstagsfeier Allergie/Erdnussallergie Termin/Arzttermine
    Rechnungen/Rechnung Bruder/Brüdern essen/gegessen teuer/teuren Zahnarzttermin/Termin Schule/Grundschule
    Medikament/Medikamenten Stadt/Städte Reise/gereist Auto/Autos Kaffee/Kaffeemaschine
  others: >-
    Reis/Preis Wein/Schwein Hund/hundert Rate/Karate Haus/Haut Bett/Bettler Wand/wandern Karte/Kartoffel Tisch/praktisch
    Mutter/Mut Leiter/leider Schule/Schulter
Dutch:
  question: Wat weet je over {}?
  forms: >-
    hond/honden kat/katten huis/huizen boom/bomen verzekering/zorgverzekering fiets/fietsen kind/kinderen arts/tandarts
    afspraak/afspraken brief/brieven vakantie/zomervakantie werken/gewerkt woon/woonde boek/boekje zus/zussen
    verjaardag/verjaardagsfeest auto/autootje rekening/rekeningen school/scholen koken/gekookt stad/steden
    vriendin/vriendinnen medicijnen/medicijn reis/reizen broer/broers allergie/notenallergie baan/banen kopen/gekocht
    dochter/dochters sleutel/sleutels
  others: >-
    hond/honderd kat/kater boom/bommen huis/huid brood/broer zus/zuster kaas/kast arts/aarts tafel/taal been/beer
    trein/terrein water/wat
Swedish:
  question: Vad vet du om {}?
  forms: >-
    hund/hunden katt/katterna hus/huset bil/bilarna försäkring/hemförsäkringen läkare/tandläkaren syster/systrar
    flicka/flickorna cykel/cyklar bok/böcker jobb/jobbet resa/resor lägenhet/lägenheten barn/barnen arbeta/arbetade
    semester/sommarsemestern skola/skolan vän/vänner födelsedag/födelsedagen köpa/köpte dotter/döttrar
    medicin/mediciner allergi/nötallergi faktura/fakturan nyckel/nycklarna bror/brodern stad/staden möte/mötet
    kaffe/kaffet träna/tränar
  others: >-
    hund/hundra bil/bild katt/katalog hus/hustru bok/boka resa/restaurang mat/matta sko/skog vin/vinter ost/post
    barn/bar sol/soldat
Finnish:
  question: Mitä minä sanoin, {}?
  forms: >-
    koira/koirani kissa/kissalle talo/talossa auto/autolla vakuutus/vakuutuksen lääkäri/hammaslääkäri työ/työssä
    kirja/kirjoja lapsi/lapset kauppa/kaupassa Helsinki/Helsingissä loma/lomalla sisko/siskoni äiti/äidille
    koulu/koulusta asunto/asunnon matka/matkalle ystävä/ystävien lääke/lääkkeet ruoka/ruoan pyörä/polkupyörällä
    allergia/pähkinäallergia syntymäpäivä/syntymäpäiväni kahvi/kahvia veli/veljeni lasku/laskun nainen/naisen
    puhelin/puhelimen kaupunki/kaupungissa juna/junalla
  others: >-
    koira/koivu talo/talvi kissa/kisa auto/auttaa kirja/kirkko loma/lomake juna/juusto kala/kallis tuli/tuuli
    sisko/sisu matka/matto kahvi/kahva
Hungarian:
  question: Mit tudsz, mi a {}?
  forms: >-
    kutya/kutyám macska/macskákat ház/házban autó/autóval orvos/fogorvos könyv/könyveket gyerek/gyerekeim
    munka/munkában biztosítás/egészségbiztosítás lakás/lakásunk iskola/iskolába barát/barátommal testvér/testvérem
    Budapest/Budapesten kávé/kávét gyógyszer/gyógyszereket számla/számlát nyaralás/nyaralásra város/városból
    születésnap/születésnapom bicikli/biciklivel feleség/feleségem vonat/vonattal ló/lovak étterem/étteremben
    telefon/telefonom lány/lányomnak kert/kertben allergia/allergiám utazás/utazásról
  others: >-
    kutya/kút ház/haza kert/kerek orvos/orr vonat/vonal bor/borsó lány/láng város/vár könyv/könny hal/halál
    munka/mumus kávé/kavics
Turkish:
  question: "{} hakkında ne var?"
  forms: >-
    kedi/Kedilerimi köpek/köpeğim ev/evimde araba/arabamla kitap/kitabı doktor/doktora okul/okuldan çocuk/çocuklarım
    iş/işimden sigorta/sigortası kardeş/kardeşimin tatil/tatilde ilaç/ilaçlarımı kahve/kahveyi arkadaş/arkadaşlarımla
    alerji/alerjim şehir/şehre fatura/faturayı annem/anneme telefonum/telefonunu yemek/yemeği çalışmak/çalışıyorum
    bisiklet/bisikletimi kızım/kızımın uçak/uçağa toplantı/toplantıda oğul/oğlum gitmek/gittim hastane/hastanedeki
    kedim/kediler
  others: >-
    kedi/kendi ev/evet kar/kardeş okul/okumak araba/Arap kitap/kıta iş/isim kahve/kahvaltı bal/balık el/elma
    göz/gözlük masa/masal
Polish:
  question: Co jest z {}?
  forms: >-
    kot/kota pies/psa dom/domu samochód/samochodem książka/książki lekarz/lekarza praca/pracy siostra/siostrze
    ubezpieczenie/ubezpieczenia mieszkanie/mieszkaniu dziecko/dzieci szkoła/szkole Warszawa/Warszawie kawa/kawę
    urlop/urlopie córka/córce brat/bratem rower/rowerze alergia/alergię lek/leki faktura/faktury pracować/pracuję
    miasto/mieście żona/żoną telefon/telefonu wakacje/wakacjach przyjaciel/przyjaciółmi pociąg/pociągiem
    urodziny/urodzinach kupić/kupiłem
  others: >-
    kot/kotlet dom/domena kawa/kawałek lek/lekcja brat/brama praca/prawo rower/równy żona/zona szkoła/szkoda
    ser/serce las/laska pies/pieśń
Czech:
  question: Co je s {}?
  forms: >-
    kočka/kočku pes/psa dům/domě auto/autem kniha/knihy lékař/lékaře práce/práci sestra/sestře pojištění/pojištěním
    byt/bytě škola/škole Praha/Praze káva/kávu dovolená/dovolené dcera/dceru bratr/bratrem kolo/kole alergie/alergii
    lék/léky faktura/faktuře pracovat/pracuji město/městě manželka/manželkou telefon/telefonu vlak/vlakem
    narozeniny/narozeninách koupit/koupil dárek/dárky zahrada/zahradě kamarád/kamarádovi
  others: >-
    kočka/kočár kolo/koleno byt/bytost lék/lekce vlak/vlas káva/kavka škola/škoda les/lesk město/měsíc pes/pěst
    sestra/sestava hrad/hra
Romanian:
  question: Ce este cu {}?
  forms: >-
    câine/câinele pisică/pisicile casă/casei mașină/mașina carte/cărți medic/medicul copil/copilului soră/surorii
    asigurare/asigurarea apartament/apartamentul școală/școlii oraș/orașele cafea/cafeaua vacanță/vacanțe
    frate/fratele bicicletă/bicicleta alergie/alergii factură/facturile lucra/lucrez tren/trenuri prieten/prietenii
    telefon/telefonului soție/soția medicament/medicamentele
  others: casă/cascadă carte/cartof tren/trening frate/frază medic/mediu oraș/oră masă/mașină vin/vineri cal/cald
Spanish:
  question: ¿Qué sabes sobre {}?
  forms: >-
    perro/perros gato/gatas hijo/hijos ciudad/ciudades vacaciones/vacación trabajo/trabajaba viaje/viajé
    hermana/hermanas alergia/alérgico médico/médicos lápiz/lápices comer/comí vivir/vivimos cocinar/cocinando
    comprar/compré canción/canciones coche/coches perro/perrito estudiar/estudié reunión/reuniones factura/facturas
    vegetariano/vegetariana correr/corriendo dormir/duermo mudarse/mudé país/países libro/libros bailar/bailamos
    abuela/abuelos buscar/busqué
  others: >-
    perro/pero casa/caso gato/gasto libro/libre puerta/puerto mesa/mes carta/cartera sol/soldado pan/pantalla
    hijo/hígado coche/cochino mar/marido
Portuguese:
  question: O que você sabe sobre {}?
  forms: >-
    cachorro/cachorros gato/gatinha filho/filhas cidade/cidades viagem/viagens trabalho/trabalhei irmão/irmãos
    animal/animais alergia/alérgica médico/médicos comer/comeu morar/moramos cozinhar/cozinhando comprar/comprei
    reunião/reuniões carro/carros estudar/estudava fatura/faturas vegetariano/vegetariana correr/corri pão/pães
    hotel/hotéis livro/livros dançar/dançamos avó/avós ficar/fiquei remédio/remédios mulher/mulheres viajar/viajou
    cão/cães
  others: >-
    casa/caso gato/gasto livro/livre porta/porto mesa/mês carta/carteira sol/soldado carro/caro filho/filme
    bolo/bolso mar/marido pão/pai
French:
  question: Que sais-tu sur {} ?
  forms: >-
    chien/chiens chat/chatte cheval/chevaux travail/travaux voyage/voyagé enfant/enfants allergie/allergique
    manger/mangeons habiter/habitais cuisiner/cuisiné acheter/acheté réunion/réunions voiture/voitures étudier/étudiais
    facture/factures végétarien/végétarienne courir/couru gâteau/gâteaux hôpital/hôpitaux livre/livres danser/dansait
    déménager/déménagé sœur/sœurs finir/finissons médicament/médicaments chanteur/chanteuse sportif/sportive
    assurance/assurances jouer/jouons œil/yeux
  others: >-
    chat/château chien/chiffre livre/livrer porte/port mer/mère pain/peine sol/soldat cheval/cheveux vin/vingt
    fille/fil gare/garage carte/carton
Italian:
  question: Che cosa sai su {}?
  forms: >-
    cane/cani gatto/gatti figlio/figli sorella/sorelle viaggio/viaggi lavoro/lavoravo amico/amiche allergia/allergico
    medico/medici mangiare/mangiato abitare/abitiamo cucinare/cucinando comprare/comprato riunione/riunioni
    macchina/macchine studiare/studiavo fattura/fatture vegetariano/vegetariana correre/corro albergo/alberghi
    libro/libri ballare/balliamo nonna/nonni dormire/dormito farmaco/farmaci uomo/uomini vacanza/vacanze
    gatto/gattino assicurazione/assicurazioni bicicletta/biciclette
  others: >-
    casa/caso cane/canale libro/libero porta/porto mare/marito pane/panna sole/soldi gatto/gotta vino/vicino
    carta/cartone figlio/foglio latte/lattuga
Indonesian:
  question: Apa yang ada tentang {}?
  forms: >-
    kucing/kucingku rumah/rumahnya kerja/bekerja makan/makanan mobil/mobilku buku/bukunya jalan/perjalanan
    beli/membeli masak/memasak libur/liburan anak/anakku obat/obatnya main/bermain ajar/belajar tulis/menulis
    sehat/kesehatan tinggal/ditinggalkan bayar/pembayaran minum/minuman kerja/pekerjaan teman/temanmu lari/berlari
    kirim/mengirim asuransi/asuransinya
  others: kucing/kunci rumah/rumput makan/makam buku/bukit anak/nanas main/mainz beli/belum jalan/jala obat/sobat
Russian:
  question: Что у меня с {}?
  forms: >-
    собака/собаки кошка/кошкой дом/дома машина/машину книга/книгах врач/врачу работа/работаю сестра/сестре
    страховка/страховку квартира/квартире школа/школы Москва/Москве кофе/кофейня отпуск/отпуске дочь/дочери брат/братом
    велосипед/велосипеде аллергия/аллергию лекарство/лекарства подарок/подарки учиться/учусь город/городах жена/женой
    ребёнок/дети купить/купила новый/новая отец/отца путешествовать/путешествовал кот/кота день/дня
  others: >-
    собака/собрание кот/который дом/домен стол/столица врач/враг брат/брать книга/кнопка город/горох сыр/сырой
    мир/мираж вино/вина школа/шкала
Ukrainian:
  question: Що в мене з {}?
  forms: >-
    собака/собаки кішка/кішкою будинок/будинку машина/машину книга/книзі лікар/лікаря робота/роботі сестра/сестрою
    страховка/страховку квартира/квартирі школа/школи Київ/Києві кава/каву відпустка/відпустці донька/доньки
    брат/братом велосипед/велосипеді алергія/алергію ліки/ліків подарунок/подарунки місто/місті дружина/дружиною
    купити/купила кіт/кота працювати/працюю Львів/Львові
  others: собака/собор кіт/кітель стіл/столиця лікар/лікоть брат/брати місто/міст кава/кавун сир/сирий школа/шкода
Greek:
  question: Τι είναι με {};
  forms: >-
    σκύλος/σκύλο γάτα/γάτες σπίτι/σπιτιού αυτοκίνητο/αυτοκίνητα βιβλίο/βιβλία γιατρός/γιατρού δουλειά/δουλειές
    αδελφή/αδελφής ασφάλεια/ασφάλειας παιδί/παιδιά σχολείο/σχολείου Αθήνα/Αθήνας καφές/καφέ ταξίδι/ταξίδια κόρη/κόρες
    αλλεργία/αλλεργίες φάρμακο/φάρμακα πόλη/πόλεις μάθημα/μαθήματα δουλεύω/δουλεύει φίλος/φίλους αγοράζω/αγόρασα
    γυναίκα/γυναικών ποδήλατο/ποδηλάτου
  others: γάτα/γάλα σπίτι/σπίρτο πόλη/πόλεμος φίλος/φύλλο κόρη/κορυφή παιδί/πεδίο καφές/καφάσι νερό/νεύρο ώρα/ωραία
Arabic:
  question: ماذا عن {}؟
  forms: >-
    قهوة/القهوة كلب/كلبي قطة/قطتي بيت/البيت سيارة/سيارتي كتاب/والكتاب طبيب/للطبيب عمل/عملي أخت/أختي تأمين/التأمين
    شقة/الشقة مدرسة/بالمدرسة حساسية/الحساسية دواء/الدواء مدينة/مدن زوجة/زوجتي هاتف/هاتفها إجازة/الإجازات ولد/أولاد
    صديق/صديقنا فاتورة/الفاتورة مطعم/المطعم رحلة/رحلات معلم/المعلمون القطار/بالقطار سفر/أسافر جامعة/جامعتي
    السيارة/سيارات طعام/الطعام موعد/موعدي
  others: >-
    قهوة/قوة كلب/قلب بيت/بنت عمل/عميل كتاب/كباب طبيب/حبيب شقة/شقيق ولد/بلد مدرسة/مدرج سفر/سفير بحر/حر قطة/قطار
Persian:
  question: "{} چه بود؟"
  forms: >-
    سگ/سگم گربه/گربه‌ها خانه/خانه‌ام ماشین/ماشینم کتاب/کتاب‌ها دکتر/دکترم کار/کارم خواهر/خواهرم بیمه/بیمه‌ای
    مدرسه/مدرسه‌اش قهوه/قهوه‌ای دارو/داروهای شهر/شهرها همسر/همسرم سفر/سفرهایم دوست/دوستان دختر/دخترمان
    حساسیت/حساسیتم خریدن/خریدم برادر/برادرش تلفن/تلفنت
  others: سگ/سنگ کار/کارت شهر/شهریور دارو/دار سفر/سفره دوست/دست کتاب/کباب ماشین/ماش در/درد
Hebrew:
  question: מה עם {}?
  forms: >-
    כלב/הכלב חתול/חתולים בית/בבית מכונית/המכונית ספר/ספרים רופא/לרופא עבודה/בעבודה אחות/אחותי ביטוח/הביטוח דירה/דירות
    קפה/והקפה תרופה/התרופות עיר/ערים ילד/הילדים חופשה/לחופשה חבר/חברים אלרגיה/אלרגיות טלפון/הטלפון מסעדה/במסעדות
    שולחן/שולחנות טיסה/הטיסה משפחה/משפחתי אישה/נשים חשבון/חשבונות
  others: כלב/לב בית/ביתן ספר/מספר חתול/חיתול עיר/שעיר ילד/ילקוט דירה/בירה קפה/קופה חבר/חבל
Hindi:
  question: "{} का क्या है?"
  forms: >-
    कुत्ता/कुत्ते बिल्ली/बिल्लियाँ घर/घरों गाड़ी/गाड़ियों किताब/किताबें डॉक्टर/डॉक्टरों बच्चा/बच्चों बहन/बहनों दवा/दवाएँ
    कमरा/कमरे शहर/शहरों लड़की/लड़कियां छुट्टी/छुट्टियों दोस्त/दोस्तों खाना/खाया बेटा/बेटे नौकरी/नौकरियाँ यात्रा/यात्राओं
    खरीदना/खरीदी पढ़ना/पढ़ता भाई/भाइयों महीना/महीने जाना/गया भाषा/भाषाएं
  others: कुत्ता/कुर्ता घर/घड़ी दवा/दावा बहन/बहुत शहर/शहद कमरा/कमर बेटा/बेल काम/कम पानी/पान
