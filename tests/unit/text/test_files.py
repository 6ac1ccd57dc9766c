from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.errors import Refusal
from bot.text.files import decode_text, read_text


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_endings(encoding):
    assert decode_text("“Café”\r\none\rtwo\n".encode(encoding)) == "“Café”\none\ntwo\n"


@pytest.mark.parametrize(
    "data", [b"\x89PNG\r\n\x1a\n", b"%PDF-1.7", bytes(range(256)), b"\0" * 64, b"\xff\xfea"]
)
def test_binary_files_are_refused(data):
    with pytest.raises(Refusal, match="not plain text"):
        decode_text(data)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Привет, как дела?", "cp1251"),
        ("Dodavatel;Cena\nŠkoda Plzeň;9000 Kč\n", "cp1250"),
        ("Ürün;Fiyat\nKağıt;100\n", "cp1254"),
        ("Προμηθευτής;Τιμή\n", "cp1253"),
        ("ספק;מחיר\nחברה;5\n", "cp1255"),
        ("Name;Cost\npère;100\n", "cp1252"),
        ("Item,Cost\nDesk,£500\n", "cp1252"),
        ("Name;Cost\nÆrø;100\nMüller;200\n", "cp1252"),
        ("Name;Cost\nà Paris;100\n", "cp1252"),
        ("日本語のテキストです。", "cp932"),
        ("我们这个季度应该迁移数据库吗？", "gb18030"),
        ("이번 분기에 데이터베이스를 옮겨야 할까요?", "cp949"),
        ("我們這個季度應該遷移資料庫嗎？", "big5"),
        ("\x1b[31mfailed\x1b[0m\a\n" * 5, "utf-8"),
        ("a" * 300_000 + " café", "cp1252"),
        ("", "utf-8"),
    ],
    ids=lambda value: ascii(value[:8]),
)
def test_other_scripts_coloured_logs_and_long_files(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_a_refusal_names_the_file(tmp_path):
    (path := tmp_path / "notes.txt").write_text("12345")
    assert read_text(path, 5) == "12345"
    for bad, message in ((path, "limit of 4 bytes"), (tmp_path, "folder"), (tmp_path / "gone", "no file")):
        with pytest.raises(Refusal, match=message) as refusal:
            read_text(bad, 4)
        assert str(bad) in str(refusal.value)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.binary())
def test_any_bytes_are_clean_text_or_refused(data):
    with suppress(Refusal):
        assert not set(decode_text(data).encode()) & set(b"\0\r")
