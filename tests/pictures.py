"""Small generated pictures, each unlike the others, and the files that people put them in."""

import io
import tarfile
import zipfile

import numpy as np
from PIL import Image, ImageDraw


def scene(seed, size=(160, 120)):
    rng = np.random.default_rng(seed)
    picture = Image.new("RGB", size, tuple(rng.integers(0, 256, 3).tolist()))
    draw = ImageDraw.Draw(picture)
    for _ in range(40):
        corners = rng.uniform(0, 1, 2) * size + rng.normal(0, min(size) / 7, (rng.integers(3, 6), 2))
        draw.polygon([tuple(corner) for corner in corners.tolist()], tuple(rng.integers(0, 256, 3).tolist()))
    return picture


def saved(picture, kind="JPEG", **options):
    data = io.BytesIO()
    picture.save(data, kind, **options)
    return data.getvalue()


def jpeg(seed, quality=90):
    return saved(scene(seed), quality=quality)


def jpegs(seeds):
    return {f"{seed}.jpg": jpeg(seed) for seed in seeds}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files, mode="w:gz"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()
