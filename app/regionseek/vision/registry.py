"""The kinds of extractor that a profile may name."""

from regionseek.vision.extractor import Extractor
from regionseek.vision.keypoints import Keypoints
from regionseek.vision.segments import Segments

EXTRACTORS: dict[str, type[Extractor]] = {
    "segments": Segments,
    "keypoints": Keypoints,
}
