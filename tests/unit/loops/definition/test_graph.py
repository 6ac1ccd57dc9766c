import pytest

from bot.loops.definition.graph import last_ask, next_node, nodes_to_redo
from tests.support.loop_files import RELEASE, parsed, sketch


def walk(loop, true):
    outputs = {}
    while node := next_node(loop, outputs):
        outputs[node.id] = {"result": node.id in true}
    return "".join(outputs)


@pytest.mark.parametrize(
    ("nodes", "edges", "true", "ran"),
    [
        ("z:do y:do x:do", "x>z", "", "yxz"),
        ("b:if x:do y:do", "b>x x>y", "b", "bxy"),
        ("b:if x:do y:do", "b>x x>y", "", "b"),
        ("a:ask b:if x:do", "a>b b>x a>x", "", "ab"),
        ("a:ask b:if x:do y:do", "a>b b>x x>y a>y", "", "ab"),
        ("b:if x:do y:do z:do", "b>x b!>y x>z y>z", "b", "bxz"),
        ("b:if x:do y:do z:do", "b>x b!>y x>z y>z", "", "byz"),
        ("b:if c:if x:do", "b>x b!>c c>x", "b", "bx"),
        ("b:if c:if x:do", "b>x b!>c c>x", "c", "bcx"),
        ("b:if c:if x:do", "b>x b!>c c>x", "", "bc"),
        ("b:if c:if x:do", "b>x c>x", "b", "bc"),
    ],
)
def test_what_runs_and_in_which_order(nodes, edges, true, ran):
    assert walk(parsed(sketch(nodes, edges)), true) == ran


def test_a_revision_discards_all_that_followed_from_the_result():
    loop = parsed(RELEASE)
    assert last_ask(loop, "sign_off", {"ask": {}}).id == "ask"
    assert nodes_to_redo(parsed(sketch("x:do a:ask h:human g:judge", "x>a a>h h>g")), "a") == {"a", "h", "g"}
