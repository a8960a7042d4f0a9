from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from petitions.office.models import Area
from petitions.web.highlights import advise, mark


class Marked(HTMLParser):
    """Each character of the page's text, with the classes of the mark that it is in."""

    def __init__(self, html):
        super().__init__()
        self.characters, self.classes = [], []
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        assert tag == "mark"
        self.classes = dict(attributes)["class"].split()

    def handle_endtag(self, tag):
        self.classes = []

    def handle_data(self, data):
        self.characters += [(character, self.classes) for character in data]


@st.composite
def texts_with_keywords(draw):
    text = "".join(
        draw(st.lists(st.sampled_from(["ação", "e\u0301", "👩‍👧", "\r\n", " ", "<b>", "&amp;"]), min_size=1))
    )
    span = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    return text, draw(st.lists(st.lists(span, max_size=3), max_size=5))


@given(texts_with_keywords())
def test_each_suggestion_marks_exactly_its_keywords_and_the_text_stays_text(case):
    text, spans_by_rank = case
    keywords = [[{"start": start, "end": end, "weight": 1} for start, end in spans] for spans in spans_by_rank]

    characters = Marked(mark(text, keywords)).characters

    assert "".join(character for character, _ in characters) == text
    for rank, spans in enumerate(spans_by_rank, 1):
        marked = {position for position, (_, classes) in enumerate(characters) if f"k{rank}" in classes}
        assert marked == {position for start, end in spans for position in range(start, end)}


def test_what_lies_around_and_between_the_matter_is_dimmed():
    marked = mark("<a> um dois & três fim", [[{"start": 4, "end": 6, "weight": 1}]], [[4, 11], [14, 18]])

    assert marked == (
        '<span class="dimmed">&lt;a&gt; </span><mark class="k1 s1">um</mark> dois'
        '<span class="dimmed"> &amp; </span>três<span class="dimmed"> fim</span>'
    )
    assert mark("tudo", [], [[0, 4]]) == mark("tudo", []) == "tudo"


def test_a_keyword_of_a_model_that_reads_everything_is_marked_in_the_dimmed_part():
    marked = mark("um dois três", [[{"start": 3, "end": 7, "weight": 1}]], [[8, 12]])

    assert marked == '<span class="dimmed">um <mark class="k1 s1">dois</mark> </span>três'


def test_a_keyword_in_a_covered_passage_is_neither_marked_nor_listed():
    keywords = [{"start": 2, "end": 4, "weight": 1}, {"start": 7, "end": 12, "weight": 1}]
    prediction = {"abstain": False, "suggestions": [{"label": "EDU", "probability": 0.9, "keywords": keywords}]}

    advice = advise("•••••• aluno", prediction, [Area(code="EDU")])

    assert (advice.marked, advice.options[0].words) == ('•••••• <mark class="k1 s1">aluno</mark>', ("aluno",))
