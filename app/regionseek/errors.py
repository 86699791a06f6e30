"""What can go wrong, in the product's own terms. Each `code` is stable; each message says what to change."""

from collections.abc import Iterable


class Problem(Exception):
    code = "problem"


class Invalid(Problem):
    """The request cannot work as it stands."""

    code = "invalid_request"


class UnknownChoice(Invalid):
    code = "unknown_choice"

    @classmethod
    def among(cls, what: str, given: str, valid: Iterable[str]) -> "UnknownChoice":
        return cls(f"Unknown {what} {given!r}. Choose from: {', '.join(valid)}.")


class TooFewExamples(Invalid):
    code = "too_few_examples"


class BadBox(Invalid):
    code = "bad_box"


class BadProfile(Invalid):
    code = "bad_profile"


class BadImage(Invalid):
    """These bytes will never give a picture, so trying again is pointless."""

    code = "bad_image"


class EmptyFile(BadImage):
    code = "empty_file"


class NotAnImage(BadImage):
    code = "not_an_image"


class DamagedImage(BadImage):
    code = "damaged_image"


class TooLarge(Problem):
    code = "too_large"


class TooManyPixels(TooLarge, BadImage):
    code = "too_many_pixels"


class NotFound(Problem):
    code = "not_found"


class Conflict(Problem):
    code = "conflict"


class Unavailable(Problem):
    """Nothing is wrong with the request, and it may work later."""

    code = "unavailable"
    retry_seconds = 2


class Overloaded(Unavailable):
    code = "overloaded"
    retry_seconds = 1


class DiskFull(Unavailable):
    code = "disk_full"
    retry_seconds = 60


class StoreUnavailable(Unavailable):
    code = "store_unavailable"


class MilvusUnavailable(Unavailable):
    code = "milvus_unavailable"


class ModelUnavailable(Unavailable):
    code = "model_unavailable"
