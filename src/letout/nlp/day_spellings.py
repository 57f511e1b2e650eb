"""The ways that informal English spells a day, as one pattern with a named group for each."""

import re

NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
NUMBERS = {"a": 1} | {word: number for number, word in enumerate(NUMBER_WORDS, 1)}
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])"
)
WEEKDAY = (
    r"(?:mon(?:day)?|tue(?:s(?:day)?)?|wed(?:s|nesday)?|thu(?:rs?(?:day)?)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?)"
)
_NTH = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?(?![\w%]|\+(?! ?\d)|[:.]\d\d\b(?!\d)| ?[ap]\.?m\b|,\d{3}\b)"
THROUGH = r" ?(?:[-–—]|to|thru|through|until|till?) ?"
_NTHS = rf"{_NTH}(?:(?:{THROUGH}|,? ?(?:&|\+|and) ?|, ?|/)(?:the )?{_NTH}(?! ?{MONTH}|/\d\d?/)){{0,6}}"
_YEAR = r"(?:,? ?(?:19|20)\d\d\b|,? ['’]\d\d\b)"
_COUNT = rf"(?:\d{{1,3}}|{'|'.join(NUMBERS)})"
_DATES = (
    r"(?P<iso>(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?)(?!\d)(?:t(?=\d))?",
    rf"(?P<month>{MONTH})\.? ?(?:the )?(?P<nths>{_NTHS})(?P<year>{_YEAR})?",
    rf"(?P<nths_first>{_NTH}(?:(?:{THROUGH}| ?(?:&|\+|and) ?|, ?){_NTH}){{0,6}}|\d\d?(?=[a-z]{{3}}))(?: of |[ -]?)"
    rf"(?P<month_last>{MONTH})(?!\.? {_NTH})(?P<year_last>\.?{_YEAR}|-(?:20)?\d\d\b)?",
    rf"(?P<ordinal>{'|'.join(ORDINALS)}) of (?P<ordinal_month>{MONTH})",
    r"(?P<numeric>\d\d?(?P<mark>[-/.])\d\d?(?P=mark)(?:19|20)?\d\d|\d\d?/\d\d?"
    r"|(?<= on )\d\d?[-.]\d\d?(?=,? (?:at |@ ?)\d))(?![\w%/]|[.:]\d)",
    r"(?:(?<=on the )|(?<=day the )|(?<=day )|(?<=(?:fri|sat|sun|mon|tue|wed|thu) ))(?P<nth>\d\d?)(?:st|nd|rd|th)\b",
)
_DAYS = (
    rf"(?:(?P<its_weekday>{WEEKDAY})\b\.?(?: night| evening)?,? ?\(?(?:the )?)?(?:{'|'.join(_DATES)})",
    r"(?:(?P<weeks>a|one|two|three|\d) weeks? (?:on|from) )?"
    rf"(?:(?P<which>this (?:coming|past)|this|next|nxt|last|coming) )?(?P<weekday>{WEEKDAY})\b"
    r"(?: (?:of )?(?P<which_week>next|last) week\b)?",
    r"(?P<after_tomorrow>day after tomorrow)|(?P<before_yesterday>day before yesterday|night before last)",
    r"(?P<tomorrow>tomm?orr?ow|tomm?oro?|tomoz|tmrw?|tmw|tml|tmrrw|tmoro|2mor+ow?|2mrw?|2moz)s?\b",
    r"(?P<today>(?:to|2)(?:da+y+|ni+ght+|nite|nyt)|tnite|tdy|this (?:morning|afternoon|arvo|evening|eve))s?\b",
    r"(?P<yesterday>yesterday|yday|last (?:night|nite|evening))s?\b",
    rf"(?P<ago>{_COUNT}) (?:day|night)s? ago\b|in (?P<ahead>{_COUNT}) days\b",
    rf"(?P<later>{_COUNT}) (?P<unit>day|week)s? (?:from (?:today|tonight|now)|today|tonight)\b",
    r"(?P<feast>christmas (?:eve|day)|boxing day|new year['’]?s (?:eve|day)|nye|valentine['’]?s day"
    r"|(?<=on )halloween)\b",
)
DAY = re.compile(rf"(?<![\w@$£€/])(?<!\d[.:])(?=\w)(?:{'|'.join(_DAYS)})", re.I | re.A)
