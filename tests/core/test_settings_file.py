import pytest

from letout.core.errors import InputError
from letout.core.settings import load_settings

SITE = '[sites.arena]\ncounts = "counts.csv"\n'
ZONE = 'timezone = "UTC"\n'


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "letout.toml").write_text(text, encoding="utf-8")
        return load_settings(tmp_path / "letout.toml")

    return load


@pytest.mark.parametrize(("country", "subdivision"), [("au", "vic"), ("Australia", "Victoria"), ("AUS", "AU-VIC")])
def test_when_a_region_is_named_any_usual_way_then_it_becomes_its_code(load, country, subdivision):
    settings = load(f'{ZONE}country = "{country}"\nsubdivision = "{subdivision}"\n{SITE}')
    assert (settings.country, settings.subdivision) == ("AU", "VIC")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'{ZONE}country = "Germny"\n{SITE}', 'country: .*such as "DE"'),
        (f'{ZONE}country = "US"\nsubdivision = "New Yrok"\n{SITE}', 'subdivision: .*did you mean "NY"'),
        (f'{ZONE}subdivision = "NY"\n{SITE}', "needs a country"),
        (f'timezone = "New York"\n{SITE}', "America/New_York"),
        (f'{ZONE}{SITE}calender = "a.csv"', 'sites.arena: .*did you mean "calendars"'),
        (f'{ZONE}{SITE}country = "US"', "move it to the top"),
        (f"{ZONE}day_first = true\n{SITE}", "is for one site"),
        (ZONE, r"\[sites.arena\]"),
        (ZONE + SITE.replace("counts.csv", r"C:\Users\me.csv"), "line 3.*paths with /"),
        (ZONE + SITE.replace("counts.csv", r"data\new.csv"), "paths with /"),
        ("timezone = “UTC”", "line 1.*quotes"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="nested"),
        pytest.param("a." * 5000 + "a = 1", "nested too deeply", id="dotted"),
    ],
)
def test_when_settings_are_wrong_then_the_message_names_the_fix(load, text, message):
    with pytest.raises(InputError, match=f"letout.toml: .*{message}"):
        load(text)
