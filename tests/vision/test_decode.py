import io
import random
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps, PngImagePlugin
from skimage import data

from regionseek.box import Box
from regionseek.errors import BadBox, BadImage, DamagedImage, EmptyFile, NotAnImage, TooManyPixels
from regionseek.vision.decode import SUFFIXES, count_pages, decode, is_picture, preview
from tests import pictures

FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "JPEG2000", "HEIF", "AVIF"]
QUICK = {"HEIF": {"enc_params": {"preset": "ultrafast"}}, "AVIF": {"speed": 10}}
ORIENTATION = 0x0112
PHOTO = Image.fromarray(data.astronaut()[:384]).resize((128, 96))
GREY = np.asarray(ImageOps.autocontrast(PHOTO.convert("L")))

pytestmark = pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin")


def saved(image, kind, **options):
    return pictures.saved(image, kind, **QUICK.get(kind, {}), **options)


def as_tiff(samples, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, samples, **options)
    return file.getvalue()


def error(picture, expected):
    expected = np.asarray(expected if isinstance(expected, np.ndarray) else expected.convert("RGB"), float)
    assert picture.pixels.shape[:2] == expected.shape[:2]
    return np.abs(picture.pixels - np.atleast_3d(expected)).mean()


@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_is_known_by_its_content(kind):
    file = saved(PHOTO, kind)
    picture = decode(file, 640)
    assert is_picture(file[:64])
    assert (picture.width, picture.height, count_pages(file)) == (128, 96, 1)
    assert picture.media_type == ("image/heic" if kind == "HEIF" else Image.MIME[kind])
    assert error(picture, PHOTO) < 7


@pytest.mark.parametrize(
    "file",
    [b"BMW parts list, 2024", b"%PDF-1.7", b"\0\0\0\x18ftypmp42", saved(PHOTO, "PPM"), saved(PHOTO, "EPS")],
)
def test_other_files_are_never_opened(file):
    assert not is_picture(file[:64])
    with pytest.raises(NotAnImage, match="JPEG, PNG"):
        decode(file, 64)


def test_an_empty_file_says_so():
    with pytest.raises(EmptyFile):
        decode(b"", 64)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *((kind, {}) for kind in FORMATS),
        ("JPEG", {"progressive": True}),
        ("TIFF", {"compression": "tiff_lzw"}),
    ],
)
def test_a_file_cut_short_is_damaged(kind, options):
    file = saved(PHOTO, kind, **options)
    for length in (40, len(file) // 2, len(file) * 9 // 10):
        with pytest.raises(DamagedImage):
            decode(file[:length], 32)


@pytest.mark.parametrize("kind", FORMATS)
def test_mutations_give_a_picture_or_a_bad_image(kind):
    rng, sound = (
        random.Random(kind),
        saved(PHOTO.resize((32, 24)).convert("RGB" if kind == "JPEG" else "RGBA"), kind),
    )
    for _ in range(120):
        file = bytearray(sound)
        for _ in range(rng.randint(1, 4)):
            file[rng.randrange(min(len(file), rng.choice([64, 400, 10_000])))] = rng.randrange(256)
        try:
            pixels = decode(bytes(file), 16, max_pixels=100_000).pixels
        except BadImage:
            continue
        assert pixels.dtype == np.uint8
        assert pixels.shape[2] == 3
        assert 1 <= min(pixels.shape[:2]) <= max(pixels.shape[:2]) <= 16


@pytest.mark.parametrize("side", [20_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(side):
    file = bytearray(saved(PHOTO, "PNG"))
    file[16:24] = struct.pack(">II", side, side)
    file[29:33] = struct.pack(">I", zlib.crc32(file[12:29]))
    with pytest.raises(TooManyPixels, match=f"{side * side:,} pixels.*max_pixels.*250,000,000"):
        decode(bytes(file), 64)


def test_the_limit_on_pixels_is_the_callers():
    assert decode(saved(PHOTO, "JPEG"), 64, max_pixels=128 * 96).width == 128
    with pytest.raises(TooManyPixels):
        decode(saved(PHOTO, "JPEG"), 64, max_pixels=128 * 96 - 1)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_gives_the_same_picture_and_box(kind, orientation):
    stored = PHOTO.copy()
    stored.getexif()[ORIENTATION] = {6: 8, 8: 6}.get(orientation, orientation)
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    file = saved(ImageOps.exif_transpose(stored), kind, exif=exif.tobytes())
    part = decode(file, 640, box=Box(10, 20, 70, 40))
    assert (part.width, part.height) == (128, 96)
    assert error(part, PHOTO.crop((10, 20, 80, 60))) < 7
    assert error(decode(file, 64), PHOTO.resize((64, 48))) < 7


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("junk", [b"junk", b"MM\0*\xff\xff\xff\xff", b"II*\0\x08\0\0\0\xff\x7f\x12\x01"])
def test_damaged_metadata_spoils_no_sound_picture(kind, junk):
    assert error(decode(saved(PHOTO, kind, exif=b"Exif\0\0" + junk, icc_profile=junk), 640), PHOTO) < 7


@pytest.mark.parametrize(
    ("size", "shape"),
    [((1, 1), (1, 1)), ((20_000, 200), (6, 640)), ((3, 5000), (640, 1)), ((100, 50), (50, 100))],
)
@pytest.mark.parametrize(("mode", "kind"), [("RGB", "JPEG"), ("P", "PNG")])
def test_any_shape_is_reduced_and_none_is_enlarged(size, shape, mode, kind):
    picture = decode(saved(Image.new(mode, size, "teal"), kind), 640)
    assert (picture.width, picture.height) == size
    assert error(picture, np.full((*shape, 3), (0, 128, 128))) < 2


@pytest.mark.parametrize(("mode", "kind"), [("RGB", "JPEG"), ("RGBA", "TIFF"), ("RGB", "JPEG2000")])
def test_a_box_comes_from_the_original_pixels(mode, kind):
    large = PHOTO.resize((803, 601)).convert(mode)
    file = saved(large, kind)
    assert error(decode(file, 64, box=Box(400, 100, 64, 32)), large.crop((400, 100, 464, 132))) < 3
    clipped = decode(file, 64, box=Box(291, -50, 9000, 306))
    assert error(clipped, large.crop((291, 0, 803, 256)).resize((64, 32))) < 6
    with pytest.raises(BadBox):
        decode(file, 64, box=Box(803, 0, 10, 10))


def test_bands_of_a_large_picture_join_without_a_seam():
    large = PHOTO.resize((2800, 2100)).convert("1")
    assert error(decode(saved(large, "TIFF", compression="group4"), 128), PHOTO.convert("L")) < 5


@pytest.mark.parametrize(
    ("mode", "kind"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("LAB", "TIFF"), ("YCbCr", "TIFF")]
)
def test_other_colour_spaces_become_rgb(mode, kind):
    assert error(decode(saved(PHOTO.convert(mode), kind), 640), PHOTO) < 5


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_an_icc_profile_is_applied(kind):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_and_blue_swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    picture = decode(saved(PHOTO, kind, icc_profile=red_and_blue_swapped), 640)
    assert error(picture, np.asarray(PHOTO)[..., ::-1]) < 7


@pytest.mark.parametrize(
    ("dtype", "black", "white"),
    [
        ("<u2", 0, 65535),
        (">u2", 0, 65535),
        ("u2", 0, 4095),
        (">i2", -1000, 3000),
        ("i4", 0, 10**6),
        ("u4", 0, 2**32 - 1),
        ("f4", 0, 1),
        ("f4", 0, 255),
        ("f4", -5, 5),
        ("f8", 0, 1),
    ],
)
def test_deep_samples_are_scaled_and_not_clipped(dtype, black, white):
    assert error(decode(as_tiff((black + GREY / 255 * (white - black)).astype(dtype)), 640), GREY) < 1


@pytest.mark.parametrize(("dtype", "white"), [("u2", 65535), ("f4", 1), ("f4", 40), ("f8", 1)])
def test_deep_colour_is_scaled_too(dtype, white):
    photo = ImageOps.autocontrast(PHOTO)
    file = as_tiff((np.asarray(photo) / 255 * white).astype(dtype), photometric="rgb")
    assert error(decode(file, 640), photo) < 1


def test_a_deep_scan_may_count_from_white():
    assert error(decode(as_tiff(~(GREY.astype("u2") * 257), photometric="miniswhite"), 640), GREY) == 0


def test_wide_samples_are_turned_upright_once():
    file = as_tiff(np.rot90(GREY).astype("f8"), extratags=[(ORIENTATION, "H", 1, 6)])
    assert error(decode(file, 640), GREY) == 0


def test_a_png_may_carry_megabytes_of_metadata():
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", "history " * 500_000, zip=True)
    assert error(decode(saved(PHOTO, "PNG", pnginfo=text), 640), PHOTO) == 0


def test_a_box_of_a_deep_picture_keeps_the_wholes_range_despite_missing_samples():
    samples = GREY.astype(np.float32) * 3
    samples[0, :2] = np.nan, np.inf
    assert error(decode(as_tiff(samples), 640, box=Box(50, 20, 8, 8)), GREY[20:28, 50:58]) < 1


@pytest.mark.parametrize("inks", [["white"], ["black"], ["white", "black"], ["red", "white"]])
@pytest.mark.parametrize(("mode", "kind"), [("RGBA", "PNG"), ("LA", "PNG"), ("RGBA", "GIF")])
def test_art_on_transparency_stays_visible(inks, mode, kind):
    art = Image.new("RGBA", (100, 50), (255, 255, 255, 0))
    for place, ink in enumerate(inks):
        art.paste(ink, (10 + 50 * place, 10, 40 + 50 * place, 40))
    pixels = decode(saved(art.convert(mode), kind), 640).pixels.astype(int)
    for place in range(len(inks)):
        assert np.abs(pixels[25, 25 + 50 * place] - pixels[0, 0]).max() > 70


def test_a_cut_out_photo_lies_on_white():
    art = Image.new("RGBA", (200, 200))
    art.paste(PHOTO, (30, 30))
    assert decode(saved(art, "PNG"), 100).pixels[0, 0].tolist() == [255, 255, 255]


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "MPO"])
def test_an_animation_is_its_first_frame(kind):
    file = saved(PHOTO, kind, save_all=True, append_images=[ImageOps.invert(PHOTO)])
    assert count_pages(file) == 1
    assert error(decode(file, 640), PHOTO) < 7


@pytest.mark.parametrize("big", [False, True])
def test_a_tiffs_pages_leave_out_its_previews(big):
    file = io.BytesIO()
    with tifffile.TiffWriter(file, bigtiff=big) as tiff:
        for page in (GREY, GREY.T):
            tiff.write(page[::4, ::4], subfiletype=1)
            tiff.write(page)
    assert count_pages(file.getvalue()) == 2
    assert (
        error(decode(file.getvalue(), 640), GREY) == error(decode(file.getvalue(), 640, page=1), GREY.T) == 0
    )
    with pytest.raises(NotAnImage, match="no page 3"):
        decode(file.getvalue(), 640, page=2)


@pytest.mark.parametrize("dtype", ["u1", "f8"])
def test_a_tiff_whose_pixels_are_cut_short_is_damaged(dtype):
    file = as_tiff(GREY.astype(dtype), compression="zlib")
    with pytest.raises(DamagedImage):
        decode(file[: len(file) // 2], 64)


def test_a_preview_is_a_small_jpeg_without_metadata():
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    shown = Image.open(io.BytesIO(preview(decode(saved(PHOTO, "JPEG", exif=exif), 640), 64)))
    assert (shown.format, shown.size) == ("JPEG", (48, 64))
    assert "exif" not in shown.info


def test_the_decoder_imports_nothing_heavy():
    script = "import sys, regionseek.vision.decode; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "PIL" in modules.split()
    assert not {"cv2", "numba", "faiss", "scipy", "pydantic"} & set(modules.split())


def test_every_sample_file_decodes(shared_data):
    paths = [path for path in (shared_data / "formats").rglob("*") if path.suffix in SUFFIXES]
    assert len(paths) > 200
    for path in paths:
        assert max(decode(path.read_bytes(), 64).pixels.shape[:2]) <= 64


@pytest.mark.parametrize(
    ("name", "plain"),
    [
        ("hopper.Lab.tif", "hopper.png"),
        ("pil_sample_cmyk.jpg", "pil_sample_rgb.jpg"),
        ("tiff_strip_cmyk_jpeg.tif", "pil_sample_rgb.jpg"),
        ("tiff_16bit_RGB.tiff", "tiff_16bit_RGB_target.png"),
        ("iss634.webp", "iss634.gif"),
    ],
)
def test_sample_files_match_their_plain_versions(shared_data, name, plain):
    ours, theirs = (
        decode((shared_data / "formats/pillow" / each).read_bytes(), 64) for each in (name, plain)
    )
    assert error(ours, theirs.pixels) < 10
