from hypothesis import given
from hypothesis import strategies as st

from review.diff import diff


def changed(pieces):
    return [piece.text for piece in pieces if piece.changed]


def test_english_changes_by_word_and_chinese_by_character():
    removed, added = diff("Send it by post today.", "Send it through the portal today.")
    assert (changed(removed), changed(added)) == (["by post"], ["through the portal"])
    removed, added = diff("仓库在宁波，上限80万", "仓库在宁德，上限180万")
    assert (changed(removed), changed(added)) == (["波", "80"], ["德", "180"])


@given(st.text(), st.text())
def test_each_side_is_its_whole_text(old, new):
    sides = ["".join(piece.text for piece in side) for side in diff(old, new)]
    assert sides == [old, new]
