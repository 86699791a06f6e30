"""The kinds of extractor that a profile may name."""

from regionseek.vision.extractor import Extractor
from regionseek.vision.keypoints import Keypoints
from regionseek.vision.segments import Segments
from regionseek.vision.surf import Surf
from regionseek.vision.tiles import Tiles
from regionseek.vision.transformer import Transformer

EXTRACTORS: dict[str, type[Extractor]] = {
    "segments": Segments,
    "keypoints": Keypoints,
    "surf": Surf,
    "transformer": Transformer,
    "tiles": Tiles,
}
