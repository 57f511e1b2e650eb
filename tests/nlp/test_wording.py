import pytest
from hypothesis import given
from hypothesis import strategies as st

from letout.nlp.cleaning import boilerplate, opening, plain_text
from letout.nlp.status import bare_title, listing_status, stated_cues, stated_status, without_cues
from letout.nlp.titles import performers, read_title


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Tonight's show has been cancelled", "cancelled"),
        ("The game is called off", "cancelled"),
        ("Postponed due to snow", "postponed"),
        ("Show pushed to 9", "moved"),
        ("SOLD OUT!", "sold_out"),
        ("ABGESAGT: Comedy Nacht", "cancelled"),
        ("Les Lanternes - reporté", "postponed"),
        ("Das Konzert ist nicht abgesagt!", None),
        ("Read our cancellation policy", None),
        ("The show is not cancelled", None),
        ("The show hasn't been cancelled", None),
        ("Is the show cancelled?", None),
        ("If the game is postponed you get a refund", None),
        ("My train was cancelled so I'll be late", None),
        ("Almost sold out", None),
    ],
)
def test_when_text_speaks_of_a_change_then_only_a_stated_fact_counts(text, status):
    notice = stated_status(text)
    assert (notice and notice.status) == status


def test_when_a_status_word_is_part_of_a_name_or_a_biography_then_the_listing_stands():
    assert listing_status("The Cancelled Comedy Tour") is None
    assert listing_status("Muse", "After three sold-out tours, the band returns.") is None
    assert listing_status("Muse", "This event has been cancelled.").status == "cancelled"
    assert bare_title("CANCELLED: Muse") == "Muse"


def test_when_text_signals_size_then_the_cues_are_found_and_can_be_removed():
    text = "Sold out! Second show added, free entry"
    assert set(stated_cues(text)) == {"sold_out", "show_added", "free"}
    assert stated_cues(without_cues(text)) == {}


def test_when_a_description_holds_markup_and_boilerplate_then_only_its_own_words_stay():
    house_rule = "No bags are allowed inside the hall."
    listings = [(act, f"<p>{act} &amp; band.</p><script>var a = 1;</script><p>{house_rule}</p>") for act in "ABCD"]
    assert opening(listings[0][1], boilerplate(listings)) == "A & band."
    assert plain_text(r"Beyonc\u00e9 <3 AC\/DC") == "Beyoncé <3 AC/DC"


@pytest.mark.parametrize(
    ("title", "is_match", "acts"),
    [
        ("Home Game 1: Brooklyn Nets vs. Atlanta Hawks", True, ("Brooklyn Nets", "Atlanta Hawks")),
        ("Packers at Bears", True, ("Bears", "Packers")),
        ("Live Nation presents Muse w/ X Ambassadors", False, ("Muse", "X Ambassadors")),
        ("Lorde: Melodrama World Tour (SOLD OUT)", False, ("Lorde",)),
        ("An Evening with Wilco at Terminal 5 on 3/11", False, ("Wilco",)),
    ],
)
def test_when_a_title_bills_acts_then_the_headliner_comes_first(title, is_match, acts):
    assert performers(read_title(title, ("Terminal 5",)).name, is_match) == acts


@given(
    st.lists(st.sampled_from(["<p>", "</", "&amp;", " at ", ": ", "(", "sold out", " vs ", '"']) | st.text(max_size=5))
)
def test_when_a_title_is_a_jumble_then_it_is_read_without_control_codes(pieces):
    title = read_title("".join(pieces), ("Terminal 5",))
    assert "\0" not in title.name
    assert all(act.strip() for act in performers(title.name))
