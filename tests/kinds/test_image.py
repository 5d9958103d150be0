import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

import allsorts
from allsorts.core.values import Pictures
from allsorts.kinds.image import thumbnails
from allsorts.kinds.image.kind import Picture


def drawing(side=64, colour=(200, 0, 0)):
    """An L on white, which no turn or flip leaves alike."""
    pixels = np.full((8, 8, 3), 255, np.uint8)
    pixels[1:7, 1:3] = pixels[5:7, 1:6] = colour
    return pixels.repeat(side // 8, axis=0).repeat(side // 8, axis=1)


def prepared(*sources):
    values = np.full(len(sources), None)
    for row, source in enumerate(sources):
        values[row] = source
    return Picture.fit(Pictures(values)).prepare(Pictures(values))


def apart(one, other):
    batch = prepared(one, other)
    assert batch.present.all()
    return Picture(0).distances(batch, batch)[0, 1]


UPRIGHT = drawing()
GREY = np.asarray(Image.fromarray(UPRIGHT).convert("L"))
TURNED = apart(UPRIGHT, np.rot90(UPRIGHT))


@pytest.fixture
def saved(tmp_path):
    def saved(picture, name="picture.png", **options):
        picture = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
        picture.save(tmp_path / name, **options)
        return tmp_path / name

    return saved


def test_shape_and_colour_both_count():
    assert TURNED > 0.5
    assert apart(UPRIGHT, drawing(colour=(0, 0, 200))) > 0.2


@pytest.mark.parametrize("size", [(128, 128), (1600, 1600), (640, 64)])
@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_size_and_format_hardly_matter(saved, size, suffix):
    resized = Image.fromarray(UPRIGHT).resize(size, Image.Resampling.NEAREST)
    assert apart(UPRIGHT, saved(resized, f"picture.{suffix}", quality=95)) < TURNED / 2


@pytest.mark.parametrize("mode", ["RGBA", "P"])
def test_what_is_clear_is_white_whatever_lies_under_it(saved, mode):
    is_clear = (UPRIGHT == 255).all(axis=2, keepdims=True)
    pixels = np.where(is_clear, 0, np.dstack([UPRIGHT, np.full((64, 64), 255)])).astype(np.uint8)
    assert apart(UPRIGHT, saved(Image.fromarray(pixels).convert(mode))) == 0


def test_palettes_and_cmyk_are_read_as_their_colours(saved):
    picture = Image.fromarray(UPRIGHT)
    assert apart(UPRIGHT, saved(picture.quantize(), "picture.gif")) == 0
    assert apart(UPRIGHT, saved(picture.convert("CMYK"), "picture.tif")) == 0


@pytest.mark.parametrize("name", ["picture.png", "picture.tif"])
def test_sixteen_bits_are_neither_clipped_nor_stretched(saved, name):
    for pixels in (GREY, GREY // 2):
        assert apart(pixels, saved(pixels.astype(np.uint16) * 257, name)) == 0


def test_exif_rotation_is_undone(saved):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert apart(UPRIGHT, saved(np.rot90(UPRIGHT), exif=exif)) == 0
    photo = saved(np.rot90(UPRIGHT), "picture.jpg", exif=exif, quality=95)
    assert apart(UPRIGHT, photo) < TURNED / 2


def test_arrays_of_any_type_and_layout_are_the_same_picture():
    alike = UPRIGHT / 255, UPRIGHT.astype(int), UPRIGHT.astype(float), UPRIGHT.transpose(2, 0, 1)
    assert [apart(UPRIGHT, pixels) for pixels in (*alike, Image.fromarray(UPRIGHT))] == [0] * 5
    assert apart(GREY, GREY[:, :, None]) == apart(GREY > 99, (GREY > 99) * 255) == 0


def test_unreadable_pictures_are_absent_with_a_note(saved, tmp_path):
    whole = saved(np.random.default_rng(0).integers(0, 255, (64, 64), np.uint8))
    for name, content in [("cut", whole.read_bytes()[:999]), ("text", b"no"), ("empty", b"")]:
        (tmp_path / f"{name}.png").write_bytes(content)
    paths = [saved(UPRIGHT, "l.png"), whole]
    paths += [tmp_path / f"{name}.png" for name in ("cut", "text", "empty", "absent")]
    result = allsorts.cluster({"photo": list(map(str, paths))}, 2, method="kmedoids")
    assert result.labels.tolist() == [0, 1, -1, -1, -1, -1]
    assert any("4 objects" in note and "could not be read" in note for note in result.notes)
    assert not prepared(np.zeros((0, 0)), np.zeros((9, 9, 9)), tmp_path).present.any()


@pytest.mark.parametrize("side", [9_000, 10_000, 14_000])
def test_a_picture_past_the_limit_is_refused_before_it_is_decoded(saved, monkeypatch, side):
    path = saved(Image.new("1", (side, side)), compress_level=1)
    monkeypatch.setattr(thumbnails, "_upright", None)
    with pytest.raises(allsorts.InputError, match=r"picture\.png has over 80,000,000 pixels"):
        prepared(path)


def test_a_huge_jpeg_is_read_in_small_up_to_its_own_limit(saved, recwarn):
    path = saved(Image.fromarray(GREY).resize((12_000, 9_000), 0), "picture.jpg", quality=30)
    assert apart(GREY, path) < TURNED / 2
    assert not recwarn
    size = struct.pack(">HH", 9_000, 12_000)
    path.write_bytes(path.read_bytes().replace(size, struct.pack(">HH", 20_000, 20_000), 1))
    with pytest.raises(allsorts.InputError, match="over 250,000,000 pixels"):
        prepared(path)


def test_an_odd_exif_tag_does_not_stop_the_turn(saved):
    turn = struct.pack("<HHIHH", 0x0112, 3, 1, 6, 0)
    text_for_a_ratio = struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + turn + text_for_a_ratio + bytes(4)
    assert apart(UPRIGHT, saved(np.rot90(UPRIGHT), exif=exif)) == 0


@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_undone_as_pillow_would(saved, suffix, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = saved(UPRIGHT, f"picture.{suffix}", exif=exif, lossless=True)
    with Image.open(path) as picture:
        assert apart(np.asarray(ImageOps.exif_transpose(picture)), path) == 0


def test_only_the_listed_formats_are_opened(saved):
    others = saved(UPRIGHT, "a.png", format="PCX"), saved(UPRIGHT, "b.png", format="EPS")
    assert prepared(saved(UPRIGHT, "c.avif"), *others).present.tolist() == [True, False, False]


@pytest.mark.parametrize(("white", "hot"), [(1.0, 1.001), (3.0, 3.1), (1.0, 1e6), (4095, 4096)])
def test_one_bright_pixel_darkens_no_picture(white, hot):
    pictures = [(GREY / 255 * white).astype(type(white)) for _ in range(6)]
    pictures[0][0, 0] = hot
    batch = prepared(*pictures, GREY)
    assert Picture(0).distances(batch, batch).max() < TURNED / 4


def test_dim_pictures_stay_dim_alone_and_in_a_saved_model(saved, tmp_path):
    tops = [4000, 3900, 3800, 250, 240, 230]
    paths = [str(saved((GREY / 255 * top).astype(np.uint16), f"{top}.tif")) for top in tops]
    result = allsorts.cluster({"scan": paths}, 2, method="kmedoids")
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 1]
    result.save(tmp_path / "model")
    assert allsorts.load(tmp_path / "model").assign({"scan": paths[-1:]}).labels.tolist() == [1]


def test_a_model_of_format_1_still_gives_each_picture_its_own_range():
    model = allsorts.load(Path(__file__).parents[1] / "models/version-1/varied/kmeans.allsorts")
    [ranges] = (k.ranges for k in model.stages.encoder.fields.values() if isinstance(k, Picture))
    rows = [0, 0.2], [0, 1.001], [-1, 1], [0, 200], [0, 256], [0, 70_000]
    assert [ranges.as_bytes(np.array(row))[1] for row in rows] == [51, 1, 2, 200, 16, 255]
