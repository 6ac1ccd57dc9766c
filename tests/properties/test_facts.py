from hypothesis import example, given
from hypothesis import strategies as st

from bot.discussion.facts.figures import unsourced_figures
from bot.text.passages import WIDTH, passages
from tests.properties.texts import ODD, any_of, made_of, seeded

texts = st.builds(
    str.__mul__,
    made_of(*" \n.!?。”)a中", "Ship it. ", "e.g. ", "\n- ", "\n\n", "x" * 450, "a b " * 40, *ODD),
    any_of(1, 1, 3, 60),
)
amounts = st.integers(0, 10**9)
spellings = any_of(
    str,
    "{:,}".format,
    "${:,}.00".format,
    lambda n: f"{n:,}".replace(",", "."),
    lambda n: f"{n:_}".replace("_", " "),
)


@seeded
@given(texts, st.booleans())
@example("a" * (WIDTH + 1), False)
def test_passages_come_in_order_and_lose_no_word(text, by_sentence):
    spans = passages(text, by_sentence=by_sentence)
    edges = [edge for span in spans for edge in span]
    quoted = [text[start:end] for start, end in spans]
    assert edges == sorted(edges) and all(passage and passage == passage.strip() for passage in quoted)
    assert "".join("".join(quoted).split()) == "".join(text.split())


@seeded
@given(st.lists(any_of("we", "tested", "it.", "café", "9.5", "Why?", "\n"), max_size=400), st.booleans())
def test_no_passage_ends_inside_a_word(words, by_sentence):
    text = " ".join(words)
    spans = passages(text, by_sentence=by_sentence)
    assert [word for start, end in spans for word in text[start:end].split()] == text.split()
    assert all(end - start <= WIDTH for start, end in spans)


@seeded
@given(made_of(*" ,.%k$a019’", "000", " million", "1" * 50, *ODD))
@example("1,2,3")
def test_a_text_is_the_source_of_all_its_own_figures(text):
    assert unsourced_figures([text], [text]) == []


@seeded
@given(amounts, spellings, spellings)
def test_a_figure_is_sourced_however_either_side_spells_it(amount, written, source):
    assert unsourced_figures([f"It costs {written(amount)} a year."], [f"Quoted: {source(amount)}."]) == []


@seeded
@given(st.integers(1000, 10**9), st.integers(1, 999), spellings)
def test_another_figure_is_unsourced(amount, more, source):
    assert unsourced_figures([f"It costs {amount + more}."], [source(amount)]) == [str(amount + more)]
