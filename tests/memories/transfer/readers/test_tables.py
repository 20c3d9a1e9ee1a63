import csv
import io
from datetime import date

import pytest
from django.utils import translation
from hypothesis import given
from hypothesis import strategies as st

from memories.errors import Invalid
from memories.inputs import Write
from memories.transfer.records import Skipped
from tests.support.import_files import fields, records, sample, workbook, zipped

CLEAN = sample("memories.csv").decode()
ROWS = list(csv.reader(io.StringIO(CLEAN)))


def written(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def test_cells_become_the_fields_of_a_write():
    first, *others = fields(CLEAN)
    assert first == {
        "owner_id": "1001",
        "content": "Prefers short replies, in English",
        "memory_type": "preference",
        "importance": 0.8,
        "occurred_at": "2026-05-03T00:00:00+00:00",
        "pinned": True,
        "ttl": 86400,
    }
    assert [Write.parse(found).owner_id for found in others] == ["1002", "1003"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_as_people_save_it(encoding, separator):
    header = ["用户 ID", " Content* ", "类型（选填）", "重要性", "日期", "是否置顶", "TTL"]
    typed = ["1001.0", ROWS[1][1], "偏好", "80%", "2026年5月3日", "是", "86,400"]
    rows = [["Memory"], [], header, typed, ["", ""], ROWS[2], header, ROWS[3]]
    assert fields(written(rows, delimiter=separator).encode(encoding)) == fields(CLEAN)


@pytest.mark.parametrize(
    ("content", "encoding"),
    [("tea, " * 900 + "张三", "gbk"), ("20 °C", "utf-8"), ("👍🎉", "utf-8"), ("①②③", "utf-8")],
)
def test_a_few_characters_are_enough_to_tell_the_encoding(content, encoding):
    assert fields(f"content\n{content}\n".encode(encoding)) == [{"content": content}]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2026/5/3 15:30", "03T15:30:00+08:00"),
        ("2026.5.3", "03T00:00:00+08:00"),
        ("2026年5月3日 周日 下午3点30分", "03T15:30:00+08:00"),
        ("May 3rd, 2026 3:30 PM", "03T15:30:00+08:00"),
        ("3-May-26", "03T00:00:00+08:00"),
        ("21.05.2026 15:30", "21T15:30:00+08:00"),
        ("5/21/26", "21T00:00:00+08:00"),
        ("2026-05-03 15:30 GMT+2", "03T15:30:00+02:00"),
        ("20260503", "03T00:00:00+08:00"),
        ("46145.5", "03T12:00:00+08:00"),
        ("1777800600000", "03T09:30:00+00:00"),
    ],
)
def test_date_spellings(typed, meant):
    [found] = fields(f"content;date\nx;{typed}", time_zone="Asia/Shanghai")
    assert found["occurred_at"] == f"2026-05-{meant}"


@pytest.mark.parametrize(
    "typed", ["May 2026", "3 May", "soon", "31/02/2026", "3 May 2026 9:00 CST"]
)
def test_what_is_not_a_whole_date_is_left_for_validation_to_refuse(typed):
    [found] = fields(f"content;date\nx;{typed}")
    with pytest.raises(Invalid, match="occurred_at"):
        Write.parse(found)


def test_an_ambiguous_date_is_never_guessed():
    table = "content,date\na,2026-01-01\nb,03/05/2026\n"
    with pytest.raises(Invalid, match=r"row 3.*03/05/2026.*day or the month"):
        records(table)
    with translation.override("zh-hans"), pytest.raises(Invalid, match=r"第 3 行.*03/05/2026"):
        records(table)
    assert fields(table, date_order="month_first")[1]["occurred_at"].startswith("2026-03-05")
    assert fields(table + "c,21/04/2026")[1]["occurred_at"].startswith("2026-05-03")


def test_rows_that_would_be_misread_are_reported():
    table = "owner,content,colour\n1.38E+10,a\nu,b,c,d\nu,\nu,#REF!\nTotal,4\n"
    reasons = ["unknown_column", "rounded_id", "extra_cells", "no_content", "cell_error", "totals"]
    assert [record.reason for record in records(table)] == reasons


def test_a_workbook_of_several_sheets():
    def dress(book):
        people, _notes, hidden = book.worksheets
        people["A3"].number_format = "00000"
        people.merge_cells("A3:A4")
        hidden.sheet_state = "hidden"

    people = [
        ["客户记忆"],
        ["客户编号", "内容", "日期", "attributes.region"],
        [42, "喜欢绿茶", date(2026, 5, 3), "east"],
        [None, "Likes cats"],
        [13800138000.0, 7],
    ]
    data = workbook(people, [["Fill in the first sheet"]], [["content"], ["x"]], change=dress)
    first, merged, number, *skipped = records(data)
    assert (first.place, first.fields["attributes"]) == ("sheet 1, row 3", {"region": "east"})
    assert first.fields["occurred_at"] == "2026-05-03T00:00:00+00:00"
    assert first.fields["owner_id"] == merged.fields["owner_id"] == "00042"
    assert number.fields == {"owner_id": "13800138000", "content": "7"}
    assert skipped == [Skipped("sheet 2", "no_header"), Skipped("sheet 3", "hidden_sheet")]
    assert records(zipped({"top/book.xlsx": data})) == records(data)


@given(
    st.lists(st.text('ab ,;"\t\n|记忆é').map(lambda text: f"<{text}>"), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(texts, separator):
    table = written([["id", "content"], *enumerate(texts)], delimiter=separator)
    assert [found["content"] for found in fields(table)] == texts
