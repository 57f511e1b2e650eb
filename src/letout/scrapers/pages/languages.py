"""The names of months and weekdays: always in English, and in the language that a page declares."""

from functools import cache

_MONTHS = {
    "en": "january february march april may june july august september/sept october november december",
    "fr": "janvier/janv février/févr mars avril mai juin juillet/juil août septembre octobre novembre décembre",
    "de": "januar/jänner februar märz/mrz april mai juni juli august september oktober november dezember",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "pt": "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "nl": "januari februari maart/mrt april mei juni juli augustus september oktober november december",
}
_WEEKDAYS = {
    "en": "monday tuesday/tues wednesday/weds thursday/thur/thurs friday saturday sunday",
    "fr": "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "de": "montag/mo dienstag/di mittwoch/mi donnerstag/do freitag/fr samstag/sa sonntag/so",
    "es": "lunes martes miércoles jueves viernes sábado domingo",
    "pt": "segunda-feira terça-feira quarta-feira quinta-feira sexta-feira sábado domingo",
    "it": "lunedì martedì mercoledì giovedì venerdì sabato domenica",
    "nl": "maandag/ma dinsdag/di woensdag/wo donderdag/do vrijdag/vr zaterdag/za zondag/zo",
}


def known_language(declared: str) -> str:
    return declared[:2] if declared[:2] in _MONTHS else "en"


@cache
def months(language: str) -> dict[str, int]:
    return _numbered(_MONTHS[language], 1) | _numbered(_MONTHS["en"], 1)


@cache
def weekdays(language: str) -> dict[str, int]:
    return _numbered(_WEEKDAYS[language], 0) | _numbered(_WEEKDAYS["en"], 0)


def any_of(names: dict[str, int]) -> str:
    """A pattern for one of the names, as a whole word."""
    initials = "".join(sorted({name[0] for name in names}))
    return rf"(?=[{initials}])(?<![^\W\d])(?:{'|'.join(sorted(names, key=len, reverse=True))})(?![^\W\d]|['’]s)"


def _numbered(names: str, first: int) -> dict[str, int]:
    return {
        form: number
        for number, spellings in enumerate(names.split(), first)
        for name in spellings.split("/")
        for form in (name, name[:3])
    }
