from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fast_memory.recall.ranking.dates import periods

WEDNESDAY = date(2030, 6, 12)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("today", "2030-06-12", "2030-06-12"),
        ("Yesterday?", "2030-06-11", "2030-06-11"),
        ("the day before yesterday", "2030-06-10", "2030-06-10"),
        ("last Wednesday", "2030-06-05", "2030-06-05"),
        ("on Monday", "2030-06-10", "2030-06-10"),
        ("last week", "2030-06-03", "2030-06-09"),
        ("this week", "2030-06-10", "2030-06-12"),
        ("last weekend", "2030-06-08", "2030-06-09"),
        ("last month", "2030-05-01", "2030-05-31"),
        ("last year", "2029-01-01", "2029-12-31"),
        ("in the past two months", "2030-04-13", "2030-06-12"),
        ("over the last 10 days", "2030-06-02", "2030-06-12"),
        ("3 weeks ago", "2030-05-19", "2030-05-25"),
        ("a couple of days ago", "2030-06-09", "2030-06-11"),
        ("in March", "2030-03-01", "2030-03-31"),
        ("since March", "2030-03-01", "2030-06-12"),
        ("since 7 May", "2030-05-07", "2030-06-12"),
        ("since last week", "2030-06-03", "2030-06-12"),
        ("since I moved in March", "2030-03-01", "2030-03-31"),
        ("in March last year", "2029-03-01", "2029-03-31"),
        ("in October", "2029-10-01", "2029-10-31"),
        ("last June", "2029-06-01", "2029-06-30"),
        ("May 2023", "2023-05-01", "2023-05-31"),
        ("the last week of May, 2023", "2023-05-01", "2023-05-31"),
        ("on 7th of May 2023", "2023-05-07", "2023-05-07"),
        ("Sept. 7, 2023", "2023-09-07", "2023-09-07"),
        ("2023-05-07T10:00", "2023-05-07", "2023-05-07"),
        ("in 2022", "2022-01-01", "2022-12-31"),
    ],
)
def test_a_phrase_names_its_days(text, first, last):
    assert periods(text, WEDNESDAY) == [(date.fromisoformat(first), date.fromisoformat(last))]


@pytest.mark.parametrize("text", ["May I ask?", "we march on", "order 2023", "31 February", "my last name", "in Mars"])
def test_other_words_name_none(text):
    assert periods(text, WEDNESDAY) == []


words = "last past the this in of ago 0 999 31 few a days years weekend feb 2024 2024-13-45 monday yesterday"


@given(st.lists(st.sampled_from(words.split())).map(" ".join), st.dates())
def test_any_wording_on_any_day_gives_ordered_periods(text, today):
    assert all(first <= last for first, last in periods(text, today))


@pytest.mark.parametrize(
    ("text", "today", "zone", "first", "last"),
    [
        ("last spring", "2030-06-12", "UTC", "2030-03-01", "2030-05-31"),
        ("last summer", "2030-06-12", "Europe/Oslo", "2029-06-01", "2029-08-31"),
        ("last summer", "2030-06-12", "Australia/Sydney", "2029-12-01", "2030-02-28"),
        ("last winter", "2030-01-05", "UTC", "2028-12-01", "2029-02-28"),
        ("this winter", "2030-12-05", "UTC", "2030-12-01", "2031-02-28"),
        ("this past fall", "2030-06-12", "UTC", "2029-09-01", "2029-11-30"),
        ("in the summer", "2030-06-12", "UTC", "2030-06-01", "2030-08-31"),
        ("where was I in autumn?", "2030-06-12", "UTC", "2029-09-01", "2029-11-30"),
        ("the summer of 2022", "2030-06-12", "UTC", "2022-06-01", "2022-08-31"),
        ("spring last year", "2030-06-12", "UTC", "2029-03-01", "2029-05-31"),
    ],
)
def test_seasons(text, today, zone, first, last):
    assert periods(text, date.fromisoformat(today), zone) == [(date.fromisoformat(first), date.fromisoformat(last))]


IN_OTHER_LANGUAGES = {
    "last month": """Что я делал в прошлом месяце?|我上个月去了哪里？|Was habe ich letzten Monat gekauft?
        |le mois dernier|¿Qué hice el mes pasado?|no mês passado|il mese scorso|vorige maand|w zeszłym miesiącu
        |Geçen ay ne yaptım?|минулого місяця|ماذا فعلت الشهر الماضي؟|पिछले महीने|先月何をした？|지난달에 뭐 했지?
        |เดือนที่แล้วทำอะไร|bulan lalu""",
    "yesterday": "Qu'ai-je dit hier ?|Was war gestern?|вчера|昨天|Dün ne dedim?|ayer|어제|أمس|gisteren",
    "the day before yesterday": "avant-hier|vorgestern|позавчера|前天|一昨日",
    "last week": "на прошлой неделе|la semana pasada|la settimana scorsa|上周|先週|지난 주|vorige week|letzte Woche",
    "last weekend": "el fin de semana pasado|le week-end dernier|на прошлых выходных|上周末|am letzten Wochenende",
    "this year": "в этом году|今年|cette année|quest'anno|tahun ini|dieses Jahr",
    "3 weeks ago": """vor drei Wochen|il y a 3 semaines|hace tres semanas|три недели назад|三周前|3週間前|3주 전
        |há 3 semanas|tre settimane fa|üç hafta önce|قبل ٣ أسابيع|3 minggu yang lalu|3 สัปดาห์ที่แล้ว
        |तीन हफ्ते पहले""",
    "a year ago": "год назад|rok temu|hace un año|一年前",
    "21 years ago": "21 год назад",
    "the last 10 days": """за последние 10 дней|les 10 derniers jours|in den letzten zehn Tagen|过去10天
        |10 hari terakhir""",
    "in March": """в марте|im März|en marzo|3月|三月份|3월에|Mart ayında ne yaptım?|w marcu|pada bulan Maret
        |au mois de mars""",
    "March last year": "去年3月|в марте прошлого года|en marzo del año pasado|im März letzten Jahres",
    "7 May 2023": "7 мая 2023 года|am 7. Mai 2023|el 7 de mayo de 2023|2023年5月7日|2023년 5월 7일|07.05.2023",
    "in 2022": "в 2022 году|2022年|en 2022",
    "last Friday": "в прошлую пятницу|vendredi dernier|el viernes pasado|am Freitag|geçen cuma|지난 금요일",
    "last spring": "прошлой весной|au printemps dernier|la primavera pasada|letzten Frühling|지난 봄|zeszłej wiosny",
    "summer last year": "去年夏天|去年の夏|작년 여름|летом прошлого года",
}


@pytest.mark.parametrize("english", IN_OTHER_LANGUAGES)
def test_other_languages_name_the_same_days(english):
    read = {text: periods(text, WEDNESDAY) for text in IN_OTHER_LANGUAGES[english].split("|")}
    assert periods(english, WEDNESDAY)
    assert read == dict.fromkeys(read, periods(english, WEDNESDAY))


@pytest.mark.parametrize(
    "text",
    """Was ist hier los?|Non ci sono mai stato|J'ai été malade|目前天气怎么样|我每周上课|много лет назад|hace años
    |a bean in Spring Boot|Is the mart open?|Extra mayo please|이번 주제|Где живёт Марта?|青春""".split("|"),  # noqa: SIM905
)
def test_words_that_only_look_like_time_name_none(text):
    assert periods(text, WEDNESDAY) == []


foreign = "прошлой весной назад год 0 31 9999 2024 vor Wochen hier dernier 去年 冬天 月 前 2月 지난 봄 last winter this"


@given(st.lists(st.sampled_from(foreign.split())).map(" ".join), st.dates())
def test_any_mix_of_languages_on_any_day_gives_ordered_periods(text, today):
    assert all(first <= last for first, last in periods(text, today))
