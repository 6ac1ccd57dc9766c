"""Writes an equation on one line, as in `(a+b)/2` or `x²`, from Office's markup or from MathML."""

import re
from xml.etree.ElementTree import Element

from bot.sources.formats.marks import lowered, raised
from bot.sources.formats.package import is_on, value_at

_SINGLE = re.compile(r"[\d.,]++|[^\W\d]|\([^()]*+\)|")
_BRACKETED = re.compile(r"\((?:[^()]|\([^()]*+\))*+\)")
_UNDRAWN = str.maketrans({"\u2061": " ", "\u2062": " ", "\u2063": ",", "\u2064": "+"})


def office_math(element: Element | None) -> str:
    """Read an `oMath` element, or a part of one."""
    if element is None or element.tag in ("del", "moveFrom") or element.tag.endswith("Pr"):
        return ""

    def part(tag: str) -> str:
        return office_math(element.find(tag))

    def each(tag: str, between: str) -> str:
        return between.join(map(office_math, element.findall(tag)))

    def setting(tag: str, default: str) -> str:
        return value_at(element, f"{element.tag}Pr/{tag}", default=default)

    match element.tag:
        case "t":
            return element.text or ""
        case "r" if is_on(element.find("rPr/strike")) or is_on(element.find("rPr/vanish")):
            return ""
        case "f" if setting("type", "") == "noBar":
            return f"{part('num')}; {part('den')}"
        case "f":
            return _fraction(part("num"), part("den"))
        case "sSup" | "sSub" | "sSubSup":
            return _scripts(part("e"), part("sub"), part("sup"))
        case "sPre":
            return _scripts("", part("sub"), part("sup")) + part("e")
        case "limLow":
            return _scripts(part("e"), part("lim"), "")
        case "limUpp":
            return _scripts(part("e"), "", part("lim"))
        case "nary":
            return f"{_scripts(setting('chr', '∫'), part('sub'), part('sup'))} {part('e')}"
        case "rad":
            return _root(part("e"), part("deg"))
        case "d":
            return setting("begChr", "(") + each("e", setting("sepChr", "|")) + setting("endChr", ")")
        case "func":
            return part("fName") + (inner if _BRACKETED.fullmatch(inner := part("e")) else f"({inner})")
        case "acc":
            return _grouped(part("e")) + setting("chr", "\u0302")
        case "bar":
            return _grouped(part("e")) + "\u0305"
        case "m":
            return each("mr", "; ")
        case "mr":
            return each("e", ", ")
        case "eqArr":
            return each("e", "; ").replace("&", "")
        case "oMathPara":
            return each("oMath", "; ")
    return _in_a_row([office_math(child) for child in element])


def mathml(element: Element) -> str:
    """Read a `math` element, or a part of one."""
    match element.tag, [mathml(child) for child in element]:
        case "annotation" | "annotation-xml" | "mphantom", _:
            return ""
        case "mspace", _:
            return " "
        case "mtext", []:
            return element.text or ""
        case _, []:
            return (element.text or "").strip().translate(_UNDRAWN)
        case "mfrac", [above, below]:
            return _fraction(above, below)
        case "msup" | "mover", [base, above]:
            return _scripts(base, "", above)
        case "msub" | "munder", [base, below]:
            return _scripts(base, below, "")
        case "msubsup" | "munderover", [base, below, above]:
            return _scripts(base, below, above)
        case "msqrt", parts:
            return _root(_in_a_row(parts), "")
        case "mroot", [base, degree]:
            return _root(base, degree)
        case "mfenced", parts:
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
        case "mtable", parts:
            return "; ".join(parts)
        case "mtr", parts:
            return ", ".join(parts)
        case _, parts:
            return _in_a_row(parts)


def _in_a_row(parts: list[str]) -> str:
    """Keep 1 and ½ from becoming 11/2, and ½ and x from becoming 1/2x."""
    pieces: list[str] = []
    for part in filter(None, parts):
        last = pieces[-1] if pieces else ""
        touches = last[-1:].isalnum() and part[0].isalnum()
        pieces.append(" " * (touches and any(sign in last + part for sign in "/^_")) + part)
    return "".join(pieces)


def _grouped(text: str) -> str:
    return text if _SINGLE.fullmatch(text := text.strip()) else f"({text})"


def _fraction(above: str, below: str) -> str:
    return f"{_grouped(above)}/{_grouped(below)}"


def _root(base: str, degree: str) -> str:
    return f"{_scripts('', '', degree)}√{_grouped(base)}"


def _scripts(base: str, below: str, above: str) -> str:
    power = raised(above)
    if above.strip("′″") and power == above:
        power = f"^{_grouped(above)}"
    is_whole = not above or base.isalnum() or len(base) == 1 or _BRACKETED.fullmatch(base)
    return (base if is_whole else _grouped(base)) + lowered(below) + power
