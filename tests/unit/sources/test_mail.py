"""A saved e-mail is quoted as a mail program shows it."""

from base64 import b64encode
from email.message import EmailMessage

import pytest

from bot.sources.document import Download, Unreadable
from bot.sources.formats import parse
from tests.support import documents as files

PRICE = "The price is €48213 a year."


def mail(text=PRICE, subject="Our quote", **how):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <sales@example.com>", subject
    message.set_content(text, **how)
    return message


def read(data, name="a.eml"):
    document = parse(Download(bytes(data), name))
    return [(part.place, part.text) for part in document.parts], document.lacks


@pytest.mark.parametrize("name", ["a.eml", "message.txt"])
@pytest.mark.parametrize(
    ("text", "charset", "cte"),
    [
        (PRICE, "utf-8", "base64"),
        (PRICE * 4, "cp1252", "quoted-printable"),
        ("价格是每年48213元。", "gb2312", "base64"),
        ("Cena je 48213 Kč ročně.", "iso-8859-2", "8bit"),
        ("価格は48213円です。", "iso-2022-jp", "7bit"),
    ],
)
def test_its_encodings_are_undone_whatever_the_file_is_called(name, text, charset, cte):
    headers = ("headers", "From: Zoë <sales@example.com>\nSubject: Nabídka €")
    assert read(mail(text, "Nabídka €", charset=charset, cte=cte), name) == ([headers, ("", text)], "")


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ("Content-Type: text/plain; charset=iso-8859-1", PRICE.encode("cp1252")),
        ("Content-Type: text/plain; charset=us-ascii", PRICE.encode()),
        ("Content-Type: text/plain; charset=no-such", PRICE.encode()),
        ("Content-Type: text/plain; format=flowed", "The price \r\nis €48213 \r\na year.".encode()),
        ("To: <<nobody", PRICE.encode()),
    ],
)
def test_a_careless_programs_mail_is_read(headers, body):
    assert read(f"Subject: Hi\r\n{headers}\r\n\r\n".encode() + body)[0][-1] == ("", PRICE)


def test_the_html_is_preferred_since_only_it_says_what_is_struck_out():
    message = mail("We may not raise it. Plan Price Team 9000")
    table = "<table><tr><th>Plan<th>Price<tr><td>Team<td>9000</table>"
    message.add_alternative(f"<p>We may <s>not</s> raise it.</p>{table}", subtype="html", cte="base64")
    message.get_payload()[1].add_related(b"\x89PNG", "image", "png", cid="<logo>")
    parts, lacks = read(message)
    assert [text for _, text in parts[1:]] == ["We may raise it.", "Plan | Price\nTeam | 9000"]
    assert lacks == "Moot left out its struck-out text."


def test_all_of_an_html_body_is_read_though_it_looks_like_a_sign_in_page():
    body = f'<h1>Sign in to pay</h1><a href="https://a.test/pay">Pay</a><footer>{PRICE}</footer>'
    assert PRICE in read(mail(body, subtype="html"))[0][-1][1]


def test_attachments_are_read_by_their_formats_and_one_that_is_not_is_told_of_without_its_name():
    message = mail("See these.")
    message.add_attachment(files.reportlab_file([["It renews."]]), "application", "pdf", filename="terms.pdf")
    message.add_attachment("Plan;Cena\nTým;9000\n", subtype="csv", charset="cp1250", filename="ceník.csv")
    message.add_attachment(b"%PDF-1.4 cut", "application", "pdf", filename="secret.pdf")
    message.add_attachment(mail())
    parts, lacks = read(message)
    assert [(place.partition(",")[0], text) for place, text in parts if "From" not in text] == [
        ("", "See these."),
        ("attachment “terms.pdf”", "It renews."),
        ("attachment “ceník.csv”", "Plan | Cena\nTým | 9000"),
        ("attached e-mail", PRICE),
    ]
    assert lacks == "Of its attachments, 1 was not read. It is damaged."


def test_a_mailbox_and_an_e_mail_that_is_attached_as_base64():
    outer = b"Subject: Fwd\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    start = b"From sales@example.com Mon Jan  5 10:00:00 2026\n"
    parts, _ = read(start + bytes(mail("First.")) + b"\n" + start + outer + b64encode(bytes(mail())), "inbox")
    assert ("e-mail 1", "First.") in parts and ("e-mail 2, attached e-mail", PRICE) in parts


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (b"Subject: Hi\nContent-Type: application/pkcs7-mime\n\nMIAGCSqGSIb3DQEH", "encrypted"),
        (b"Subject: Hi\n\n-----BEGIN PGP MESSAGE-----\nhQEMA", "encrypted"),
        (b"Subject: Hi\nContent-Transfer-Encoding: base64\n\nVGhlIHByaWNlI", "cut short"),
        (b"Subject: Hi\nContent-Type: multipart/mixed; boundary=x\n\nVGhlIHByaWNl", "cut short"),
        (b"\xd0\xcf\x11\xe0" + bytes(600) + "__substg1.0_0037001F".encode("utf-16-le"), "Outlook"),
    ],
)
def test_what_cannot_be_decoded_is_not_quoted(data, why):
    with pytest.raises(Unreadable, match=why):
        read(data)


def test_notes_that_only_look_like_an_e_mail_keep_all_their_lines():
    notes = "From: Dana\nBudget: 48213\n\nWe met."
    assert [text for _, text in read(notes.encode(), "notes.txt")[0]] == notes.split("\n\n")
