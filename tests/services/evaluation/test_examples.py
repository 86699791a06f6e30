import pytest

from regionseek.box import Box
from regionseek.errors import Invalid
from regionseek.services.evaluation.examples import Example, read_examples


@pytest.fixture
def folder(tmp_path):
    for name in ("cats/a.jpg", "cats/old/b.PNG", "cats/._a.jpg", "cats/notes.txt", "café/é.jpg", "stray.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    return tmp_path.resolve()


def table(folder, text):
    (folder / "truth.csv").write_text(text, "utf-8")
    return folder


def test_a_subfolder_is_a_label_and_a_picture_beside_them_a_distractor(folder):
    found = [(each.path.name, each.label) for each in read_examples(folder)]
    assert found == [("é.jpg", "café"), ("a.jpg", "cats"), ("b.PNG", "cats"), ("stray.jpg", "")]


def test_a_table_gives_labels_as_text_with_roles_and_boxes(folder):
    rows = "cats\\a.jpg;007;Query;1;2;30.4;4.0E+01\nstray.jpg;;;;;;\nstray.jpg\n"
    text = f"File;Label;Role;x;y;width;height\n{rows}"
    assert read_examples(table(folder, text)) == [
        Example(folder / "cats/a.jpg", "007", "query", Box(1, 2, 30, 40)),
        Example(folder / "stray.jpg", ""),
    ]


def test_accents_may_be_spelled_either_way_and_labels_come_from_any_column(folder):
    source = table(folder, "file,Kind\ncafe\u0301/e\u0301.jpg,cafe\u0301\n") / "truth.csv"
    assert read_examples(source, "kind") == [Example(folder / "café/é.jpg", "café")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,label\nstray.jpg,a\ngone.jpg,a", "Line 3 .* no file 'gone.jpg'"),
        ("file,label\n,a", "Line 2 .* no file ''"),
        ("file,label,role\nstray.jpg,a,test", "Line 2 .* both, index, query"),
        ("file,label,x,y\nstray.jpg,a,1,2", "Line 2 .* all of x, y, width and height"),
        ("file,label,x,y,width,height\nstray.jpg,a,0.5,0.5,0.9,0.8", "Line 2 .* in pixels"),
        ("file;label;x;y;width;height\nstray.jpg;a;1,5;2;30;40", "Line 2 .* A box is x,y,width,height"),
        ("file;label;x;y;width;height\nstray.jpg;a;1.200;2;30;40", "Line 2 .* 1.200 may mark thousands"),
        ("file,class\nstray.jpg,a", "no labels in a column named 'label'"),
    ],
)
def test_a_fault_in_a_table_is_named(folder, text, message):
    with pytest.raises(Invalid, match=message):
        read_examples(table(folder, text))


def test_a_source_without_labels_or_that_is_missing_is_refused(folder):
    with pytest.raises(Invalid, match="a subfolder of pictures for each label"):
        read_examples(folder / "café")
    with pytest.raises(Invalid, match=r"Cannot read .*gone\.csv"):
        read_examples(folder / "gone.csv")
