"""Text as search terms. The index does the stemming; this does what its tokenizer cannot."""

import re
import unicodedata
from itertools import pairwise

MAX_TERMS = 12
MAX_TERM = 40

# Chinese, Japanese and Thai put no spaces between words, and Korean none before a particle.
_DENSE = (
    "\u0e00-\u0e7f\u3005\u3041-\u30fa\u30fc-\u30ff\uac00-\ud7af"
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
)
_DENSE_CHARACTER = re.compile(f"[{_DENSE}]")
_PIECE = re.compile(f'[{_DENSE}]+|[^{_DENSE}\\s,;:/|()\\[\\]{{}}"“”„«»、。!?—–]+')
_EDGES = re.compile(r"\A[!-/:-@\[-`{-~‘’]+|(?:['’]s)?[!-/:-@\[-`{-~‘’]*\Z")
# Combining marks, and whatever becomes one, are among these.
_PILE = re.compile(r"(?:[^\w\x00-\x7f]|[\uff9e\uff9f]){32}")
_ADDRESS = re.compile(r"https?://\S+")

_STOP = """a about after all also am an and any are as at be because been before being but by can could did do
does don't for from had has have he her here his how i if in instead into is it its just let me more most much
must my need no nor not now of off on once only or other our out over rather shall she should so some still
than that the their them then there these they this those to too under until up us versus very vs want was we
were what when where whether which while who why will with would yes yet you your decide decided
der die das den dem ein eine und oder wir sollen sollten zu auf für mit von ist im nicht
el la los las un una de del en que y o para por con al debemos deberíamos
le les des du et ou nous pour à au est il faut devons devrions"""
_GENERIC = """add adopt allow best better build buy change choose conditional day drop get go good idea keep
make migrate month move new next no_consensus now old one option pick plan quarter remove replace right run
ship start stay stop switch take team time today try two upgrade use using way week worth year"""
STOP_WORDS = frozenset(_STOP.split())
_ASKING = frozenset(
    (
        "choose",
        "chose",
        "chosen",
        "pick",
        "picked",
        "decision",
        "decisions",
        "reason",
        "use",
        "used",
        "using",
        "ever",
        "go",
        "went",
        "settle",
        "settled",
        "agree",
        "agreed",
        "what's",
        "who's",
        "anything",
    )
)
_SAYS_LITTLE = STOP_WORDS | frozenset(_GENERIC.split())
_DENSE_FILLER = re.compile(
    "我们|我們|应该|應該|是否|要不要|可以|需要|什么|哪个|使用|这个|还是|[的吗嗎呢了到把和在是]|[\u3041-\u309f]+"
)


def split(text: str) -> str | None:
    """Return the text as it is indexed, each dense character a word. None if that is the text itself."""
    indexed = _DENSE_CHARACTER.sub(r" \g<0> ", _normalized(text))
    return None if indexed == text else indexed


def is_dense(term: str) -> bool:
    return bool(_DENSE_CHARACTER.match(term))


def of_query(query: str) -> list[str]:
    """List the terms that a match must hold. Stop words count only when there is nothing else."""
    pieces = _pieces(query)
    return ([piece for piece in pieces if piece not in STOP_WORDS] or pieces)[:MAX_TERMS]


def of_question(question: str) -> list[str]:
    """List the terms of which a match needs only one. Words that any question to a log has are left out."""
    words = [term for term in of_query(question) if not is_dense(term) and term not in STOP_WORDS]
    pairs = [term for term in of_topic(question) if is_dense(term)]
    return [*(word for word in words if word not in _ASKING), *pairs][:MAX_TERMS]


def of_topic(topic: str, most: int = MAX_TERMS) -> list[str]:
    """List a topic's key terms. Dense text gives pairs of characters, since it has no word breaks."""
    found: list[str] = []
    for piece in _pieces(_ADDRESS.sub(" ", topic)):
        if is_dense(piece):
            found += [run[at : at + 2] for run in _DENSE_FILLER.split(piece) for at in range(len(run) - 1)]
        elif piece not in _SAYS_LITTLE and len(piece) > 1 and not piece.isdecimal():
            found.append(piece)
    return list(dict.fromkeys(found))[:most]


def _normalized(text: str) -> str:
    """Python takes quadratic time to sort a run of combining marks, so a long run is taken in parts."""
    cuts = [0, *(pile.end() for pile in _PILE.finditer(text)), len(text)]
    return "".join(unicodedata.normalize("NFKC", text[start:end]) for start, end in pairwise(cuts))


def _pieces(text: str) -> list[str]:
    text = _normalized(text[:4000]).lower().replace("’", "'")
    text = "".join(char if char.isprintable() else " " for char in text)
    pieces = (_EDGES.sub("", piece[:MAX_TERM]) for piece in _PIECE.findall(text))
    return list(dict.fromkeys(piece for piece in pieces if any(map(str.isalnum, piece))))
