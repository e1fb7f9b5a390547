"""Words by which "Delete my address" is told from "Delete my appointment". The lists are model-written.

A detail is something that is only known about a person, so deleting it can only mean erasing it where it is written.
"My phone" and "my email" are left out, since they are things too.
"""

import re

_KIND = r"(?:home|work|street|postal|e-?mail|(?:mobile |cell |tele)?phone|mobile|cell|account|passport|first|last|full)"
_DETAIL = (
    rf"(?:{_KIND} ){{0,2}}(?:number|address|name)|surname|birthday|birth ?date|date of birth|age|location|post ?code"
    r"|zip(?: code)?|salary|income|weight|height|diagnosis|religion|nationality|gender|employer|job title"
)
_RECORD = rf"(?:{_DETAIL}|personal|contact|health|medical|bank|payment) (?:info|information|details|data|history)"
OWN_DETAIL = "|".join(
    [
        rf"my (?:{_DETAIL}|{_RECORD})",
        r"mi (?:número(?: de (?:teléfono|móvil|celular))?|dirección(?: de correo)?|domicilio|nombre|apellido|edad"
        r"|fecha de nacimiento|ubicación|sueldo|salario)|mis datos (?:personales|de contacto)",
        r"meinen? (?:(?:telefon|handy)?nummer|(?:e-?mail-?)?adresse|anschrift|(?:vor|nach)?namen|standort)"
        r"|mein (?:geburtsdatum|alter|gehalt)|meine kontaktdaten",
        r"mon (?:numéro(?: de (?:téléphone|portable))?|adresse(?: e?-?mail)?|nom|prénom|âge|salaire)"
        r"|ma date de naissance|mes coordonnées",
        r"мо[йёею] (?:номер(?: телефона)?|адрес|имя|фамилию|возраст|дату рождения|зарплату)",
    ]
)

_PIECE_OF_WORK = re.compile(
    r"\b(?:(?:re)?writ(?:e|ing)|draft\w*|edit\w*|proofread\w*|translat\w+|fill(?:ed|ing)?|letter|cv|r[eé]sum[eé]|form"
    r"|order\w*|invoice|booking|document|signature|bio|post|listing|advert\w*|paragraph|template"
    r"|escrib\w+|redact\w+|carta|borrador|formulario|pedido|factura|schreib\w*|brief|entwurf|lebenslauf|formular"
    r"|bestell\w+|rechnung|écri\w+|rédig\w+|lettre|brouillon|formulaire|command\w+|facture"
    r"|напиш\w+|письм\w+|резюме|анкет\w+|заказ\w*)\b",
    re.IGNORECASE,
)


def names_a_piece_of_work(text: str) -> bool:
    """Such as a letter, a form or an order, from which a detail could be taken out."""
    return _PIECE_OF_WORK.search(text) is not None
