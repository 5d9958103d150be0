import pytest

import allsorts
from allsorts.core.errors import InputError
from allsorts.core.spec import Spec
from allsorts.io.pieces import read_in_order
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


def test_a_letter_cut_in_two_spoils_only_itself(load):
    sheet = load("c,x\nété,1\nKöln,2\ncaf".encode() + b"\xc3,3\n" + "Åre,4\n".encode())
    assert sheet.frame["c"].to_list() == ["été", "Köln", "caf\ufffd", "Åre"]
    assert "not valid utf-8" in sheet.notes[0]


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
