"""The convention that types a YAML value, and files that are not plain text."""

import io
import zipfile

import pytest
import yaml

from mutant_env import InputError
from mutant_env.parsing.input_files import MAX_TEXT_BYTES, MAX_VALUES, parse_data, read_data
from support import ROOT


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("010", 10), ("10_000", 10_000), ("1e5", 1e5), ("1E-3", 0.001), ("-.5", -0.5)],
        *[("no", False), ("YES", True), ("Off", False), ("None", None), ("~", None), ("", None)],
        *[("1:30", "1:30"), ("0x10", "0x10"), ("2026-01-02", "2026-01-02"), ("nan", "nan")],
        *[("1.000", "1.000"), ("'no'", "no"), ("!!str 010", "010")],
    ],
)
def test_the_type_of_a_value(text, value):
    assert repr(parse_data(f"key: {text}", "a file")) == repr({"key": value})


def test_stored_and_packaged_files_read_as_standard_yaml_reads_them():
    paths = [*ROOT.glob("tests/released/**/config.yaml"), *ROOT.glob("mutant_env/**/*.yaml")]
    assert len(paths) >= 5
    for path in paths:
        assert repr(read_data(path)) == repr(yaml.safe_load(path.read_bytes()))


def test_an_alias_is_read_but_cannot_swell_past_the_limit():
    assert parse_data("a: &same [1]\nb: *same", "a file") == {"a": [1], "b": [1]}
    lines = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 10)}]" for n in range(1, 10)]
    with pytest.raises(InputError, match=str(MAX_VALUES)):
        parse_data("\n".join(["k0: &k0 1", *lines]), "a file")


def office_document(size):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", b"\xe9" * size)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("rules.docx", office_document(9), "Word"),
        ("rules.xlsx", office_document(MAX_TEXT_BYTES), "Excel"),
        ("renamed.yaml", office_document(9), "Word"),
        ("rules.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Word"),
        ("rules.pdf", b"%PDF-1.7\n%\xe2\xe3\xcf\xd3", "PDF"),
        ("rules.rtf", rb"{\rtf1\ansi players: 4\par}", "RTF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_document_is_called_what_it_is(name, content, kind, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=rf"{name} is .*{kind}") as refusal:
        read_data(tmp_path / name)
    assert "UTF-8" not in str(refusal.value)
