"""Tells a page's main text from its menus, footers and readers' comments, by what its markup calls them."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_ROLES = ("navigation", "banner", "contentinfo", "search", "menu", "menubar", "dialog", "alertdialog")
_NAMED = re.compile(
    r"(?:(?:site|page|main|top|global|primary|mobile)[-_]?)?"
    r"(?:nav|navbar|navbox|navigation|menu|footer|sidebar|breadcrumbs?|comments|ads?|advert\w*+|toc|skip-link)"
    r"|(?:cookies?|consent|share|social|newsletter|related)[-_]?(?:banner|bar|notice|consent|buttons|links|posts|signup)"
    r"|mw-editsection",
    re.IGNORECASE,
)
"""Whole names of classes and ids."""


def main_part(page: LexborHTMLParser) -> LexborNode:
    """Take what is not content out of a page, and return the element that holds the rest."""
    page.strip_tags(["script", "style", "template"])
    root = page.body or page.root
    assert root is not None
    mains = page.css("main:not([hidden]), [role=main]")
    if mains and 5 * _size(largest := max(mains, key=_size)) > _size(root):
        root = largest
    size = _size(root)
    spare = [node for node in root.css("*") if node.mem_id != root.mem_id and _is_spare(node, size)]
    if any(_size(node) == size for node in spare):
        return root
    # Inner ones go first, since an element that is gone cannot be asked for its children.
    for node in reversed(spare):
        node.decompose()
    return root


def _size(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _is_spare(node: LexborNode, whole: int) -> bool:
    attributes = node.attributes
    if node.tag == "noscript":
        return 2 * _size(node) < whole
    if (
        node.tag == "nav"
        or attributes.get("role") in _ROLES
        or (node.tag == "dialog" and "open" not in attributes)
    ):
        return not node.css_first("h1")
    if node.tag == "ul" and _is_within(node, ("header",)) and _is_links(node):
        return True
    names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}".split()
    is_named = node.tag in ("div", "ul", "ol", "span", "a", "table", "aside") and any(
        map(_NAMED.fullmatch, names)
    )
    if not (is_named or node.tag in ("header", "footer", "aside")) or node.css_first("h1, main, [role=main]"):
        return False
    if is_named:
        # A name may only say that a page has a sidebar, or that a restaurant has a menu.
        return not _is_within(node, ("td", "th", "pre")) and (
            _is_links(node) or (2 * _size(node) < whole and not node.css_first("table"))
        )
    # A note beside an article, or the small print under it, is part of it.
    return _is_links(node) or not (
        _is_within(node, ("main", "article", "section", "blockquote")) or node.css_first("h2, h3, h4, table")
    )


def _is_links(node: LexborNode) -> bool:
    return 2 * sum(map(_size, node.css("a"))) > _size(node)


def _is_within(node: LexborNode, tags: tuple[str, ...]) -> bool:
    parent = node.parent
    while parent is not None and parent.tag not in tags:
        parent = parent.parent
    return parent is not None
