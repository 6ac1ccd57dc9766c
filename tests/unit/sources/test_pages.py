"""A web page is quoted as a browser shows it."""

from tests.support.office_files import (
    html,
)
from tests.support.quoted import lines, placed


def test_a_pages_own_styles_count_as_on_a_desktop():
    rules = (
        ".was{text-decoration:line-through} .cents{vertical-align:super}"
        ".tab.on{display:inline} .tab{display:none}"
        ".wide{display:none} @media (min-width:600px){.wide{display:inline}} @media print{.now{display:none}}"
    )
    body = (
        '<span class="was">$29</span><span class="now">$19</span><span class="cents">99</span> '
        '<span class="tab">a year</span><span class="tab on">a month</span> <span class="wide">a seat</span>'
    )
    assert lines(html(f"<style>{rules}</style>{body}")) == ["$19⁹⁹ a month a seat"]


def test_a_page_is_cited_by_headings_and_its_links_are_absolute():
    cards = "".join(
        f'<h2>{name}<a href="#x">¶</a></h2><h3>Price</h3><div>${cost}</div><div>'
        f'<a href="../{name}">Terms</a></div>'
        for name, cost in (("North", 9), ("South", 7))
    )
    menus = '<div class="cookie-banner">Accept</div><div id="footer"><a href="/jobs">Jobs</a></div>'
    found = placed(html(cards + menus))
    assert found[-1] == ("under “South › Price”", "$7\nTerms (https://example.com/South)") and len(found) == 6


def test_a_table_inside_another_keeps_its_headers_and_one_that_frames_a_page_is_none():
    inner = "<table><tr><th>Seats<th>Cost<tr><td>5<td>90</table>"
    data = html(
        f"<table><tr><td><h1>Plans</h1><table><tr><th>Plan<th>Steps<tr><td>Team<td>{inner}</table></table>"
    )
    assert placed(data)[-1] == ("beside “Team”, under “Plans”, table 2, row 2", "Seats | Cost\n5 | 90")


def test_a_page_in_the_encoding_that_it_names_or_nested_very_deeply_is_read():
    assert lines('<html><meta charset="iso-8859-2"><p>Šťastný'.encode("iso-8859-2")) == ["Šťastný"]
    assert lines(html("<div><font>" * 1000 + "Deep")) == ["Deep"]
