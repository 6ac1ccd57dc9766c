import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import text

from storage import decisions, search
from storage.database import backend_for
from storage.scope import Scope
from storage.search import fts5, tsvector
from storage.search.fts5 import PER_TERM
from storage.search.index import WINDOW
from tests.support.databases import database_url

pytestmark = pytest.mark.databases


@pytest.fixture
def db(tmp_path):
    backend = backend_for(database_url(tmp_path))
    backend.prepare()
    with backend.engine.connect() as connection:
        backend.begin(connection)
        yield connection
    backend.close()


def put(db, topic, **fields):
    usual = {"run_id": topic, "thread": topic, "channel": "C1", "decision": "yes", "standing": "decided"}
    empty = {"why": "", "body": "", "by_name": None, "at": 0, "link": None, "owners": None}
    decisions.put(db, {**usual, **empty, "topic": topic, **fields})


def found(db, query, channels=None):
    return [row.topic for row in search.find(db, query, 10, channels)]


def recalled(db, topic, thread=""):
    return [row.topic for row in search.related(db, topic, 3, but_thread=thread)]


@pytest.mark.parametrize(
    ("topic", "query"),
    [
        ("Migrating the databases", "database migration"),
        ("Use PostgreSQL?", "postgres"),
        ("Use Postgres?", "What did we decide about Postgres?"),
        ("Keep the café?", "CAFE"),
        ("Sam’s plan for node.js 22", "sam's Node.js"),
        ("Rewrite it in C++?", "c++"),
        ("To be or not to be", "NOT"),
        ("我们应该把数据库迁移到Postgres吗？", "数据库"),
        ("我们应该把数据库迁移到Postgres吗？", "迁移"),
        ("我们应该把数据库迁移到Postgres吗？", "迁移数据库 postgres"),
        ("データベースを移行すべきですか", "ﾃﾞｰﾀﾍﾞｰｽ 移行"),
        ("데이터베이스를 옮길까요", "데이터베이스"),
        ("क्या हम डेटाबेस बदलें?", "डेटाबेस"),
        ("Переехать на Постгрес?", "постгрес"),
        ("İzmir ofisi", "İzmir"),
    ],
)
def test_a_topic_is_found(db, topic, query):
    put(db, topic)
    put(db, "Hire a designer? 招聘")
    assert found(db, query) == [topic]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None, database=None)
@given(
    st.text() | st.lists(st.sampled_from([*"\"'*^:-+(){}\0\ud800＂ 库", "NEAR", " OR ", "a"])).map("".join)
)
def test_any_characters_are_only_text(db, query):
    assert found(db, query) == recalled(db, query) == []


def test_headings_outrank_texts_and_what_is_superseded_comes_last(db):
    put(db, "Kafka?", standing="superseded")
    put(db, "Kafka for billing?")
    put(db, "Kafka for the audit trail of every single service?")
    put(db, "Queues?", body="Kafka, Kafka and Kafka.")
    assert found(db, "kafka") == [
        "Kafka for billing?",
        "Kafka for the audit trail of every single service?",
        "Queues?",
        "Kafka?",
    ]


@pytest.mark.parametrize("few", [WINDOW + 1, search.FEW])
def test_newer_matches_elsewhere_crowd_out_no_channel(db, monkeypatch, few):
    monkeypatch.setattr(search, "FEW", few)
    put(db, "Kafka?", channel="C2")
    for number in range(WINDOW + 1):
        put(db, f"Kafka {number}?")
    assert found(db, "kafka", ["C2"]) == ["Kafka?"] and found(db, "kafka", []) == []


def test_a_filter_reaches_old_decisions_though_their_words_are_common(db, monkeypatch):
    for module, name in (
        (fts5, "PER_TERM"),
        (tsvector, "SAMPLE"),
        (tsvector, "MOST_FOLLOWED"),
        (search, "FEW"),
    ):
        monkeypatch.setattr(module, name, 5)
    put(db, "Kafka for audits?", by_name="Kim")
    for number in range(1, 30):
        put(db, f"Kafka {number}?", at=number, body="Rabbit" * (number == 3))

    def within(query, **scope):
        return [row.topic for row in search.find_in(db, query, 2, Scope(**scope))]

    assert within("kafka xylophone", deciders=["Kim"]) == ["Kafka for audits?"]
    put(db, "Redis for audits?", by_name="Lee")
    for number in range(30, 60):
        put(db, f"Kafka {number}?", at=number, body="Redis" * (number % 3 == 0))
    # Both words are common, and the old decision has only the rarer.
    assert within("kafka redis", deciders=["Lee"]) == ["Redis for audits?"]
    assert within("kafka", since=2, until=20) == ["Kafka 20?", "Kafka 19?"]
    assert within("rabbit xylophone", until=20) == ["Kafka 3?"] and within("rabbit", since=4) == []


def test_the_index_follows_changes(db):
    put(db, "Queues?", why="Kafka 很贵")
    put(db, "Queues?", why="Rabbit")
    assert found(db, "kafka") == found(db, "贵") == [] and found(db, "rabbit") == ["Queues?"]
    db.execute(text("DELETE FROM decisions"))
    put(db, "Caches?")
    assert found(db, "rabbit") == []


@pytest.mark.parametrize(
    ("earlier", "topic", "is_related"),
    [
        ("Should we move to Postgres this quarter?", "Which Postgres version should we run?", True),
        ("Should we raise prices?", "Is raising the price for startups wise?", True),
        ("我们应该把数据库迁移到云上吗？", "数据库迁移要推迟吗？", True),
        ("Should we move to Postgres this quarter?", "Should we move to Berlin this quarter?", False),
        ("Should we rename the billing service?", "Should we shut down the email service?", False),
        ("我们应该迁移数据库吗？", "我们应该招聘设计师吗？", False),
        ("Should we do it?", "Should we do it?", False),
    ],
)
def test_recall_wants_a_like_topic(db, earlier, topic, is_related):
    put(db, earlier)
    assert recalled(db, topic) == [earlier] * is_related


def test_an_old_decision_is_recalled_though_one_of_its_terms_has_become_common(db):
    put(db, "Kafka for billing alerts?")
    for number in range(PER_TERM):
        put(db, f"Billing {number}?", standing="recommended")
    assert recalled(db, "Kafka for billing reports?") == ["Kafka for billing alerts?"]


def test_recall_takes_three_that_people_stand_by_from_other_threads(db):
    put(db, "Kafka 0?", standing="recommended")
    put(db, "Kafka 1?", standing="superseded")
    put(db, "Kafka 2?", channel=None)
    put(db, "Kafka 3?", thread="this")
    assert recalled(db, "Kafka?", "this") == []
    for number in range(4, 8):
        put(db, f"Kafka {number}?")
    assert recalled(db, "Kafka?", "this") == ["Kafka 7?", "Kafka 6?", "Kafka 5?"]
