import pytest

import allsorts
from allsorts.core.errors import InputError
from allsorts.core.spec import Spec
from allsorts.io.pieces import read_in_order, stacked
from allsorts.io.sources import open_inputs

FIGURES = "".join(f"{n},{n % 7}.5\n" for n in range(40))


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("이름,나이", "cp949"),
        ("名前,年齢", "shift_jis"),
        ("タイトル,サイズ", "cp932"),
        ("姓名,年龄", "gbk"),
        ("長度,寬度", "big5"),
        ("возраст,рост", "cp1251"),
        ("BMI,Größe", "cp1252"),
        ("“x”…,y", "cp1252"),
        ("µg,°C", "cp1252"),
        ("Köln,señor", "cp1252"),
        ("Łódź,名前", "utf-8"),
        ("Łódź,名前", "utf-8-sig"),
        ("Łódź,名前", "utf-16"),
        ("a,b", "utf-16-le"),
        ("a,b", "utf-32"),
    ],
)
def test_the_encoding_is_detected(load, header, encoding):
    assert load(f"{header}\n{FIGURES}".encode(encoding)).frame.columns == header.split(",")


@pytest.mark.parametrize("word", ["café", "£", "€5", "°C", "à", "José", "Äpfel", "don\u2019t"])
def test_a_lone_western_word_is_not_taken_for_another_script(load, word):
    sheet = load(f"c,x\n{FIGURES}{word},1\n".encode("cp1252"))
    assert sheet.frame["c"][-1] == word
    assert "read as cp1252" in sheet.notes[0]


def test_bytes_that_do_not_decode_are_refused(load):
    rows = "".join(f"{a}ö{b},1\n" for a in "BHKLMR" for b in "dklnrst")
    with pytest.raises(InputError, match=r"not text in utf-8.*caf\\xc3.*--encoding"):
        load(f"c,x\n{rows}caf".encode() + b"\xc3,3\n")
    with pytest.raises(InputError, match=r"not text in utf-8-sig.*--encoding"):
        load(f"c,x\n{FIGURES}caf".encode("utf-8-sig") + b"\xc3,3\n")
    with pytest.raises(InputError, match=r"not text in utf-8.*--encoding"):
        load(f"c,x\n{rows}".encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_late_accent_is_read_whole_or_in_pieces(load, tmp_path, encoding):
    whole = load(f"c,x\n{FIGURES * 2000}Århus,1\n".encode(encoding))
    pieces = open_inputs([tmp_path / "t.csv"], {}, Spec())[0].pieces(100_000)
    assert (whole.frame.columns, whole.frame["c"][-1]) == (["c", "x"], "Århus")
    assert stacked(list(read_in_order(pieces))).frame.equals(whole.frame)


def test_all_pieces_share_the_encoding_that_a_late_word_shows(tmp_path):
    (tmp_path / "t.csv").write_bytes(f"c,x\n{FIGURES * 9}서울특별시,1\n".encode("cp949"))
    *_, last = read_in_order(open_inputs([tmp_path / "t.csv"], {}, Spec())[0].pieces(300))
    assert last.frame["c"][-1] == "서울특별시"


def test_the_option_overrides_the_guess_and_is_kept_for_assigning(run, tmp_path):
    path = tmp_path / "pl.csv"
    path.write_bytes(f"długość,wysokość\n{FIGURES}".encode("cp1250"))
    result = allsorts.cluster(path, 2, method="kmeans", encoding="cp1250")
    result.model.save(tmp_path / "model")
    assert allsorts.load(tmp_path / "model").assign(path).labels.tolist() == result.labels.tolist()
    assert allsorts.sample(path, 3, encoding="cp1250").columns == ["długość", "wysokość"]
    assert "wysokość" in run(f"inspect {path} --encoding cp1250").out
    with pytest.raises(InputError, match="no encoding 'klingon'"):
        allsorts.read(path, encoding="klingon")
