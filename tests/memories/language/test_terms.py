import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.language.spelling import fold
from memories.language.terms import analyze, terms


def literals(text):
    return {term for term in terms(text) if term.startswith("=")}


def test_folding_removes_width_case_and_traditional_script():
    assert fold("ＨＴ－２０２４ 發票請寄給財務") == "ht-2024 发票请寄给财务"


def test_english_is_stemmed_and_chinese_is_split_into_characters_and_pairs():
    assert terms("Sending invoices") == ["send", "send invoic", "invoic"]
    assert terms("发票PDF") == ["发", "发 票", "票", "票 pdf", "pdf"]


def test_punctuation_ends_a_pair():
    assert terms("茶，水") == ["茶", "水"]


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("合同HT-2024-0137已签", "ｈｔ－２０２４－０１３７"),
        ("HT-2024-0137", "HT20240137"),
        ("id:HT-2024-0137.", "HT‑2024‑0137"),
        ("It costs $12,500.00", "12500"),
        ("see /srv/app/main.yaml.", "/srv/app/main.yaml"),
        ("邮箱是Lin@Example.com。", "lin@example.com"),
        ("We buy from Acme Foods.", "Did Acme Foods call?"),
    ],
)
def test_a_literal_matches_however_it_is_typed(written, typed):
    assert literals(written) & literals(typed)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("HT-2024-0137", "HT-2024-0173"),
        ("/srv/main.yaml", "/srv/main.yaml.bak"),
        ("12.50", "1250"),
        ("Acme Foods", "New Acme Foods"),
    ],
)
def test_near_misses_share_no_literal(one, other):
    assert not literals(one) & literals(other)


def test_contractions_keep_their_negation():
    assert terms("I don’t smoke") == terms("I do not smoke")


def test_an_analysis_is_stable_because_it_is_stored():
    assert analyze("Ann: 茶?").hex() == "06000000707220e700000000f1d0a616707220e7f49984ed"


def test_an_analysis_holds_no_readable_text():
    analysis = analyze("peanuts 花生")
    assert b"peanut" not in analysis
    assert "花".encode() not in analysis


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_can_be_analyzed(text):
    assert len(analyze(text + "茶")) % 4 == len(analyze(text)) % 4 == 0
