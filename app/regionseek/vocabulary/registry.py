"""The kinds of encoder that a profile may name."""

from regionseek.vocabulary.encoder import Encoder
from regionseek.vocabulary.hamming import Hamming
from regionseek.vocabulary.phrases import Phrases
from regionseek.vocabulary.vectors import Vectors
from regionseek.vocabulary.words import Words

ENCODERS: dict[str, type[Encoder]] = {
    "words": Words,
    "phrases": Phrases,
    "vectors": Vectors,
    "hamming": Hamming,
}
