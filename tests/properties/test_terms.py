import unicodedata

from hypothesis import given

from storage import terms
from tests.properties.texts import ODD, any_of, cases, gaps, made_of, phrases, seeded


@seeded
@given(made_of(*ODD, *"\"'*(), a库の", "the ", "kafka's ", "x" * 50, "b ", "c1 ", most=40))
def test_terms_are_few_short_distinct_and_free_of_quotes(text):
    for found in (terms.of_query(text), terms.of_topic(text)):
        assert len(set(found)) == len(found) <= terms.MAX_TERMS
        assert all(0 < len(t) <= terms.MAX_TERM and t.isprintable() and not {*t} & {*'" '} for t in found)


@seeded
@given(phrases, cases, gaps, any_of("NFC", "NFD"), any_of("{}", "“{}?”", "*{}*", "({})."))
def test_an_untidy_query_has_the_terms_of_the_clean_one(query, case, gap, normal_form, form):
    typed = unicodedata.normalize(normal_form, form.format(case(query).replace(" ", gap)))
    assert terms.of_query(typed) == terms.of_query(query)


@seeded
@given(made_of("e\u0301", "ｶﾞ", "ﬁ", "…" * 31, "😀" * 40, "\u1112\u1161", " ", "库"))
def test_the_index_holds_the_normal_form_even_beside_long_runs_of_symbols(text):
    indexed = terms.split(text) or text
    assert indexed.replace(" ", "") == unicodedata.normalize("NFKC", text).replace(" ", "")
