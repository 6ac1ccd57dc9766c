"""Masking secrets that people paste, before the text is stored or sent to a model.

Every pattern is possessive, and either consumes the run of characters that it scans or cannot start again
inside it. That keeps masking linear.
"""

import re

from bot.text.sentences import clip, one_line

MASK = "[secret]"

# The escaped forms are how a key's lines break inside a JSON string.
_PRIVATE_KEY = re.compile(
    r"""
    -----BEGIN[ A-Z0-9]{0,20}?\ PRIVATE\ KEY(?:\ BLOCK)?+-----
    (?: (?:[^-"\[\]{}]|-(?!----)|"(?!:))*+ -----END[ A-Z0-9]{0,40}+-----
      | (?: (?:[\s>]|\\[nr])*+
            (?:[A-Za-z0-9+/=]{16,}+ | (?:Proc-Type|DEK-Info|Version|Comment):[^\n\\"]*+) )*+
        (?: (?:\r?+\n|\\n) [A-Za-z0-9+/=]++ (?=[\r\n"\\`]|\Z) )?+
    )""",
    re.VERBOSE,
)
_WEBHOOK = re.compile(r"(?:https?://)?+hooks\.slack(?:-gov)?+\.com/[a-z]{1,12}+/[A-Za-z0-9/_-]{8,}+")
_TOKEN = re.compile(
    r"""
    (?:(?<![A-Za-z0-9])|(?<=\\[nrt]))
    (?: (?:xoxe\.)?+xox[a-z]-[\w-]{8} | xapp-\d-[\w-]{8} | xwfp-[\w-]{8}    # Slack
      | sk-[\w-]{20}                                                        # OpenAI, Anthropic
      | gh[pousr]_[A-Za-z0-9]{20} | github_pat_\w{20}
      | gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{16}[\w-]*+(?:\.[\w-]++)*+         # GitLab
      | (?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}                                 # AWS
      | AIza[\w-]{30} | ya29\.[\w-]{20} | GOCSPX-[\w-]{20}                  # Google
      | [sr]k_(?:live|test)_[A-Za-z0-9]{10} | whsec_[A-Za-z0-9]{20}         # Stripe
      | hf_[A-Za-z0-9]{30} | npm_[A-Za-z0-9]{30}
    )[\w-]*+""",
    re.VERBOSE | re.ASCII,
)
_TOKEN_SIGNS = (
    "_",
    "xox",
    "xapp",
    "xwfp",
    "sk-",
    "gl",
    "akia",
    "asia",
    "abia",
    "acca",
    "aiza",
    "ya29",
    "gocspx",
)
"""Whatever the pattern above matches holds one of these."""
_JWT = re.compile(
    r"(?:(?<![\w-])|(?<=\\[nrt]))eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+(?:\.[\w-]{8,}+)*+", re.ASCII
)
_URL_LOGIN = re.compile(r"(://[^\s:/\"\\<>|]*+:)(?!\d++[?#,])([^\s/\"\\<>|]++)")
_BEARER = re.compile(
    r"(\bbearer[ \t]++|\bauthorization[\"']?+:[ \t]*+[\"']?+(?:basic|token)[ \t]++)"
    r"([\w~+/=-]++(?:\.[\w~+/=-]++)*+)",
    re.IGNORECASE | re.ASCII,
)
# A quote that JSON's punctuation follows ends the string around the assignment; it opens no value.
_ASSIGNMENT = re.compile(
    r"""
    (?P<key> pass(?:word|wd|phrase) | [_-]pwd | _pass | secret | token
           | (?:api|access|secret|private|signing|account|encryption)[ _-]?+key )
    (?: (?P<quote>"|(?P<inner>\\"|['”’])) [ \t]*+ : \s*+ (?(inner)(?!"[\s,:}\]]))    # a key in JSON
      | \*?+ [ \t]*+ (?P<sign>:=|=>|[:=]) (?:\*(?=[ ]))?+ [ \t]*+ (?!\\?+"[\s,:}\]]) )
    (?: "(?P<double>(?:[^"\\\n]|\\.)*+)"
      | \\"(?P<escaped>(?:[^"\\\n]|\\[^"\\])*+)\\"
      | ['‘](?P<single>[^"'‘’\n]*+)['’]
      | [“”](?P<curly>[^"“”\n]*+)”
      | `(?P<code>[^"`\n]++)`
      | (?(quote) (?P<number>-?+\d[\w.+-]*+)
        | ["'“‘]?+ (?![\[{<=]|https?://) (?P<bare>(?:[^\s"'`\\&]|&(?!\w{1,30}+=))++) )
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"\$\{?+[A-Z_][A-Z0-9_]*+\}?+|<[\w -]++>|[*.…x]*+|os\.(?:environ|getenv)[\[(]?+|\[secret\]"
    r"|(?i:true|false|null|none|yes|no|required|optional)"
)
_WORDS = re.compile(r"(?:[A-Z]{1,12}+s?+|\d{1,4}+(?=-)|)[a-z]{0,15}+(?:[-/][A-Z]?+[a-z]{1,15}+)*+|OAuth2?+")
_AMOUNT = re.compile(r"[$€£~]?+\d[\d.,]{0,9}+[A-Za-z%]{0,3}+")
_LINE_END = re.compile(r"[ \t\r]*+(?:\n|\Z)")


def mask(text: str) -> str:
    """Replace each secret in the text by `[secret]`. Masking it again changes nothing."""
    # Every turn comes through here, and looking for a word is far quicker than trying a pattern.
    holds = text.casefold().__contains__
    text = _PRIVATE_KEY.sub(MASK, text)
    text = _WEBHOOK.sub(MASK, text) if holds("hooks.slack") else text
    text = _JWT.sub(MASK, text) if holds("eyj") else text
    text = _TOKEN.sub(_token, text) if any(map(holds, _TOKEN_SIGNS)) else text
    text = _URL_LOGIN.sub(_url_login, text)
    text = _BEARER.sub(_bearer, text) if holds("bearer") or holds("author") else text
    return _assignments(text) if any(map(holds, ("pass", "pwd", "secret", "token", "key"))) else text


def _token(found: re.Match[str]) -> str:
    # "sk-learn-compatible-estimators" has a key's prefix and length, but is made of words.
    return (
        found[0] if found[0].count("-") > 2 and found[0][:3] == "sk-" and _WORDS.fullmatch(found[0]) else MASK
    )


def _url_login(found: re.Match[str]) -> str:
    password, _, host = found[2].rpartition("@")
    return found[0] if _PLACEHOLDER.fullmatch(password) else f"{found[1]}{MASK}@{host}"


def _bearer(found: re.Match[str]) -> str:
    return found[0] if len(found[2]) < 6 or _WORDS.fullmatch(found[2]) else found[1] + MASK


def _assignments(text: str) -> str:
    parts: list[str] = []
    taken = position = 0
    while found := _ASSIGNMENT.search(text, position):
        kind = found.lastgroup or "bare"
        start, value = found.start(kind), found[kind]
        if kind == "bare":
            value = _without_punctuation(value)
        position = start
        if _is_secret(found, value):
            # A number in JSON becomes a string, so that the JSON still loads.
            quote = found["quote"] if kind == "number" else ""
            parts += [text[taken:start], quote, MASK, quote]
            taken = position = start + len(value)
    return "".join([*parts, text[taken:]])


def _without_punctuation(value: str) -> str:
    bare = value.rstrip(".,;:!?)]}*_”’")
    return value[: len(bare) + 1] if value[: len(bare) + 1].endswith(MASK) else bare


def _is_secret(found: re.Match[str], value: str) -> bool:
    """Whether this assigns a secret, or is a sentence such as "the token: a short-lived one"."""
    text, key = found.string, found["key"].lower()
    is_password = "pass" in key or "pwd" in key
    if _PLACEHOLDER.fullmatch(value) or (not is_password and _AMOUNT.fullmatch(value)):
        return False
    in_identifier = "_" in key or text[found.start() - 1 : found.start()] == "_" or key == "apikey"
    if found["sign"] != ":" or in_identifier:
        return True
    if found["bare"] is None:
        return is_password or " " not in value
    if _WORDS.fullmatch(value) or not (value.isascii() or any(char in ":=0123456789" for char in value)):
        return is_password and _LINE_END.match(text, found.start("bare") + len(value)) is not None
    return is_password or len(value) >= 6


def masked_line(text: str, width: int) -> str:
    """Return a text without its secrets, as one line that is clipped to `width`."""
    return clip(one_line(mask(text)), width)
