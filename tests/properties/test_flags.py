import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.discussion.request import MAX_LIST, build_spec
from bot.errors import Refusal
from bot.flags import FLAGS
from bot.text.durations import parse_duration
from bot.text.flags import split_flags, split_settings, unquote
from tests.properties.parsers import PERSONAS
from tests.properties.texts import any_of, cases, gaps, made_of, phrases, seeded

VALUES = {"rounds": "3", "wait": "1h 30m", "round-timeout": "90s", "judge": "skeptic", "options": "a,b"}
UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
NAMES = {"d": "days", "h": "hrs", "m": "minute", "s": "secs"}


@seeded
@given(phrases, st.lists(any_of(*VALUES), unique=True), any_of("--", "—", "–", "−−"), cases, gaps, st.data())
def test_untidy_flags_in_any_order_read_like_clean_ones(topic, names, dash, case, gap, data):
    sign = data.draw(any_of(gap, "=", f"{gap}={gap}"))
    typed = gap.join([topic, *(f"{dash}{case(n).replace('-', '_')}{sign}{VALUES[n]}" for n in names)])
    expected = topic, {name: VALUES[name] for name in names}
    assert split_flags(typed, FLAGS) == split_settings(typed, FLAGS, ()) == expected


@seeded
@given(made_of(" --rounds 3 ", " --wait ", " —judge ", " --round ", "a", "\n"), any_of("`", "```"))
def test_nothing_in_code_is_a_flag(code, fence):
    topic = f"Ban {fence}x{code}{fence}?"
    assert split_flags(f"{topic} --rounds 2", FLAGS) == (topic, {"rounds": "2"})


@seeded
@given(made_of(" --rounds 3", " a", ",", "=", "\n"), any_of('""', "“”", "””", "''", "‘’", "«»", "「」"))
def test_quotes_keep_a_value_whole(inner, quotes):
    topic, flags = split_flags(f"Ship? --judge {quotes[0]}x{inner}x{quotes[1]}", FLAGS)
    assert (topic, list(flags), unquote(flags["judge"])) == ("Ship?", ["judge"], f"x{inner}x")


@seeded
@given(
    st.dictionaries(any_of(*UNITS), st.integers(0, 999), min_size=1),
    any_of("", " ", "\xa0"),
    any_of("", " ", ", ", " and "),
    cases,
    st.booleans(),
)
def test_a_length_of_time_is_the_sum_of_its_parts_however_written(counts, gap, joiner, case, in_words):
    parts = [f"{counts[unit]}{gap}{NAMES[unit] if in_words else unit}" for unit in UNITS if unit in counts]
    assert parse_duration(case(joiner.join(parts))) == sum(UNITS[unit] * n for unit, n in counts.items())


@seeded
@given(
    st.permutations(["skeptic", "operator", "strategist"]), any_of(",", ", ", "，", " and ", "  &\t"), cases
)
def test_a_panel_reads_the_same_however_it_is_listed(names, joiner, case):
    for typed in (joiner.join(map(case, names)), f"“{joiner.join(names)}”"):
        assert [p.id for p in build_spec("Ship?", {"panelists": typed}, PERSONAS).panelists] == names


@seeded
@given(st.lists(phrases, min_size=1, max_size=4).map(", ".join), any_of("{}", '"{}"'))
def test_a_lens_keeps_its_commas(lens, form):
    spec = build_spec("Ship?", {"panelists": form.format(f"legal={lens}, skeptic")}, PERSONAS)
    assert [(p.id, p.lens) for p in spec.panelists] == [("legal", lens), ("skeptic", "")]


@seeded
@given(any_of(":", ">", "->", "→"), gaps | st.just(""), gaps | st.just(""))
def test_any_arrow_makes_a_transition(arrow, before, after):
    typed = f"{before}{arrow}{after}".join(["skeptic", "operator", "strategist"])
    spec = build_spec("Ship?", {"pattern": "manager", "transitions": typed}, PERSONAS)
    assert spec.rules.transitions == {"skeptic": ("operator",), "operator": ("strategist",)}


@pytest.mark.parametrize("flag", ["panelists", "options"])
def test_a_list_over_the_limit_is_refused_by_name(flag):
    with pytest.raises(Refusal, match="the limit is 20,000"):
        build_spec("Ship?", {flag: "skeptic,operator".ljust(MAX_LIST + 1)}, PERSONAS)
