from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.errors import Refusal
from bot.text.flags import join_list, split_flags, split_list, unquote

KNOWN = ("panelists", "judge", "rounds", "pattern", "options", "round-timeout", "wait", "decider")
seeded = settings(derandomize=True, deadline=None, max_examples=100)


def split(text):
    return split_flags(text, [*KNOWN, "quiet"], ["loud"])


@pytest.mark.parametrize(
    ("text", "topic", "flags"),
    [
        ("--rounds 3 Ship it?", "Ship it?", {"rounds": "3"}),
        ("Ship --rounds=3 it?", "Ship it?", {"rounds": "3"}),
        ("Ship it? —Rounds\xa03 –JUDGE critic", "Ship it?", {"rounds": "3", "judge": "critic"}),
        ("Ship it? --round_timeout = 90s --loud", "Ship it?", {"round-timeout": "90s", "loud": ""}),
        ("--quiet No more meetings?", "No more meetings?", {"quiet": "yes"}),
        ("--quiet=no Ship it?", "Ship it?", {"quiet": "no"}),
        ("Ship it? —quiet off --rounds 1", "Ship it?", {"quiet": "off", "rounds": "1"}),
        ("--rounds 3, should we ship?", "should we ship?", {"rounds": "3"}),
        ("--rounds 3 days off, or 4?", "days off, or 4?", {"rounds": "3"}),
        ("--wait 10 min Ship it?", "Ship it?", {"wait": "10 min"}),
        ("—wait 1 hour 30 minutes 3 days a week?", "3 days a week?", {"wait": "1 hour 30 minutes"}),
        ("--wait 10 more servers?", "more servers?", {"wait": "10"}),
        ("Which? —options a, b , c, --rounds 1", "Which?", {"options": "a, b , c", "rounds": "1"}),
        ('--options "ship now",hold When?', "When?", {"options": '"ship now",hold'}),
        ("--options don't,do What's best?", "What's best?", {"options": "don't,do"}),
        ("--options '90s,'00s Which?", "Which?", {"options": "'90s,'00s"}),
        ("--judge ‘x=the users’ privacy’ OK?", "OK?", {"judge": "‘x=the users’ privacy’"}),
        ("“Keep --rounds 3?” --rounds 2", "Keep --rounds 3?", {"rounds": "2"}),
        ("--rounds 2 'What's next?'", "What's next?", {"rounds": "2"}),
        ("Ship?\n\n- a  b\n--rounds 2\n- c", "Ship?\n\n- a  b\n- c", {"rounds": "2"}),
        ('Where --options "AWS EC2",Google Cloud', "Where", {"options": '"AWS EC2",Google Cloud'}),
        ("どこにする--options 東京、大阪", "どこにする", {"options": "東京、大阪"}),
        ("--options a,b What should we do?", "What should we do?", {"options": "a,b"}),
        ("--options Datadog,Grafana Cloud,New Relic", "", {"options": "Datadog,Grafana Cloud,New Relic"}),
        (
            "--options Grafana Cloud,Datadog --rounds 1",
            "",
            {"options": "Grafana Cloud,Datadog", "rounds": "1"},
        ),
        ("--options AWS,Azure Hosting", "Hosting", {"options": "AWS,Azure"}),
        ("Where --options AWS,Google Cloud", "Where", {"options": "AWS,Google Cloud"}),
        (
            "Where --loud --options a b,c d --rounds 1",
            "Where",
            {"loud": "", "options": "a b,c d", "rounds": "1"},
        ),
        (
            "どこ？--options：東京、大阪\u3000－－rounds＝1",
            "どこ？",
            {"options": "東京、大阪", "rounds": "1"},
        ),
        ("\ufeffShip? \u200e--ro\xadunds\u2060 3\u200d", "Ship?", {"rounds": "3"}),
        ("👩\u200d💻 می\u200cخواهم --loud", "👩\u200d💻 می\u200cخواهم", {"loud": ""}),
        ("Ask <@U1>? --decider <@U2>", "Ask <@U1>?", {"decider": "<@U2>"}),
    ],
)
def test_flags_are_told_from_the_topic(text, topic, flags):
    assert split(text) == (topic, flags)


@pytest.mark.parametrize(
    "text",
    [
        "Should we ban git push --force?",
        "Use --force or --watch or --want or --timeout 5",
        "Should we drop --wait?",
        "Is `helm install --wait 5m` safe?",
        "Is this safe?\n```\nrun --rounds 3 `x`\n```",
        "Ship now —wait, is it safe?",
        "Ship now —wait for QA?",
        "Ship — judge for yourselves",
        "Ship —judge for yourselves",
        '"Build" or "buy"',
        "search engine: build or buy?",
        "移行すべきか？",
    ],
)
def test_prose_stays_whole(text):
    assert split(text) == (text, {})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ship? --round 3", "Did you mean `--rounds`"),
        ("Ship? —panellists a,b", "Did you mean `--panelists`"),
        ("Ship? --panel a,b", "Did you mean `--panelists`"),
        ("Ship? --wiat 5m", "Did you mean `--wait`"),
        ("Ship? -rounds 3", "Did you mean `--rounds`"),
        ("Ship? --rounds", "needs a value"),
        ("Ship? --rounds --judge critic", "`--rounds` needs a value"),
        ('Ship? --judge ""', "needs a value"),
        ("Ship? --rounds 1 --ROUNDS 2", "twice"),
        ('Ship? --options "ship now,hold', "never closed"),
        ("--quiet no Should we ship?", "Write `--quiet=no`"),
        ("Where --options AWS,Google Cloud or not?", "whether `Cloud` belongs"),
        ("--options AWS,Google Cloud Where to host?", "whether `Cloud` belongs"),
        ("--options AWS,Google Cloud,Azure where to host", "can't tell whether"),
        ("--options AWS,Google Cloud Is it time?", "whether `Cloud` belongs"),
        ("Ship? --loud=no", "takes no value"),
    ],
)
def test_mistakes_are_refused(text, message):
    with pytest.raises(Refusal, match=message):
        split(text)


@pytest.mark.parametrize(
    ("text", "topic", "options"),
    [("--options Datadog,New Relic", "", "Datadog,New Relic"), ("--options a,b this one", "this one", "a,b")],
)
def test_where_no_topic_is_needed_a_list_keeps_its_last_name_whole(text, topic, options):
    assert split_flags(text, ["options"], needs_topic=False) == (topic, {"options": options})


@pytest.mark.parametrize(
    ("value", "items"),
    [
        ("a, b，c、d، e,,", ["a", "b", "c", "d", "e"]),
        ("'legal=GDPR, and fines',skeptic", ["legal=GDPR, and fines", "skeptic"]),
        ("legal=“GDPR, and fines”, skeptic", ["legal=GDPR, and fines", "skeptic"]),
        ("legal=the user's rights,it's fine", ["legal=the user's rights", "it's fine"]),
        ('13" screen,15" screen', ['13" screen', '15" screen']),
        ("'ships', 'boats'", ["ships", "boats"]),
        ("", []),
    ],
)
def test_split_list(value, items):
    assert split_list(value) == items


def test_unquote():
    assert [unquote(v) for v in ("“a b”", "it's", "x='a b'", '"')] == ["a b", "it's", "x=a b", '"']


words = st.lists(
    st.sampled_from(["Ship", "it's", "—", "now?", "日本", "--force", "a,b", "<@U1>"]), min_size=1
)


@seeded
@given(words, st.integers(0, 9), st.sampled_from(["--", "—", "–"]), st.sampled_from([" ", "=", "\xa0"]))
def test_a_flag_may_stand_anywhere(words, place, dash, gap):
    text = " ".join([*words[:place], f"{dash}options{gap}“x y”, z", *words[place:]])
    topic, flags = split(text)
    assert (topic, split_list(flags["options"])) == (" ".join(words), ["x y", "z"])


@seeded
@given(
    st.lists(st.sampled_from([*"—-=,'\"“”` \ns3", "--", "--wait", "--options", "--loud", "m"])).map("".join)
)
def test_any_text_splits_or_is_refused(text):
    with suppress(Refusal):
        topic, flags = split(text)
        assert len(topic) <= len(text)
        assert all(value in text and all(split_list(value)) for value in flags.values())


@seeded
@given(st.lists(st.text("as ,='\"", min_size=1, max_size=6).map(str.strip).filter(bool), max_size=4))
def test_a_joined_list_reads_back(items):
    assert split_list(join_list(items)) == items
