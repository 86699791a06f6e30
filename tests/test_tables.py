import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regionseek.tables import BadTable, read_rows, write_rows

CLEAN = 'file,id,title\na.jpg,007,"Mug, large; ""new"""\né.jpg,012,\n'
CELLS = [{"file": "a.jpg", "id": "007", "title": 'Mug, large; "new"'}, {"file": "é.jpg", "id": "012"}]


def cells(text):
    return [row.cells for row in read_rows(text.encode())]


def delimited(delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(csv.reader(io.StringIO(CLEAN)))
    return text.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        *map(delimited, ";\t|"),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "Spring catalogue,,\n\n" + CLEAN,
        "sep=;\n" + delimited(";"),
        CLEAN.replace("\n", ",,\n,,,,\n"),
        CLEAN.replace(",0", " , 0").replace(",id", ", id "),
        CLEAN.replace("é", "file,id,title\né"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert cells(text) == CELLS


def test_a_row_knows_its_line_and_its_columns_in_any_case():
    [row] = read_rows(b"Title\n\nFILE,Label\n\na.jpg,cat")
    assert (row.line, row.get("label"), row.get("absent")) == (5, "cat", None)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "header"),
        (b"name,id\na.jpg,1", "column named 'file'"),
        (CLEAN.encode("cp1252"), "Line 3 .* not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (b"file,id,ID\n", "two columns named 'id'"),
        (b"file,price\na.jpg,12,50", "Line 2 has a value in a column with no heading"),
        (b'file,title\na.jpg,"open\nb.jpg,x', "quotes"),
    ],
)
def test_a_table_that_would_be_misread_is_refused_with_the_cause(data, cause):
    with pytest.raises(BadTable, match=cause):
        read_rows(data)


def test_no_cell_is_written_as_a_formula():
    assert write_rows([["=cmd()", " @x", "-1", -1, "a=b"]]) == "'=cmd(),' @x,'-1,-1,a=b\r\n"


@given(st.lists(st.text('a1é ,;|\t"\n\r').map("x{}x".format), min_size=2, max_size=2))
def test_what_is_written_is_read_back(row):
    assert cells(write_rows([["file", "note"], row])) == [{"file": row[0], "note": row[1]}]
