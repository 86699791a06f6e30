"""A profile: the systems that a collection uses, and how their rankings are fused. Written in TOML."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
    model_validator,
)

from regionseek.errors import BadProfile, UnknownChoice
from regionseek.profiles.grid import expanded
from regionseek.profiles.parts import EncoderTable, ExtractorTable, extractor_key
from regionseek.profiles.verification import Verification
from regionseek.ranking.confidence import NEIGHBOURHOOD, VERIFIED, Calibration
from regionseek.ranking.fusion import FUSIONS
from regionseek.vocabulary.vectors import Vectors

__all__ = ["Diffusion", "Profile", "System", "extractor_key", "load_profile", "profile_names"]

SHIPPED = Path(__file__).parent
MAX_WEIGHT = 1e6
UNKNOWN = ("extra_forbidden", "unexpected_keyword_argument")

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$", max_length=64)]
Weight = Annotated[float, Field(ge=0, le=MAX_WEIGHT)]


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class System(Table):
    extractor: str
    encoder: EncoderTable
    weight: Weight = 1.0
    expansion: int = Field(0, ge=0, le=5)
    """Rounds in which a box or a text is joined by the regions that it matches best."""
    quieting: float = Field(0, ge=0, le=40)
    """Its weight falls by e to this power, times the lead of another system's best scores over its own."""


class Diffusion(Table):
    shortlist: int = Field(300, ge=0, le=2000)
    """How many of the fused ranking's first images take part; 0 turns diffusion off."""
    neighbours: PositiveInt = 30
    strength: Weight = 40.0
    """What an image gains, in standard deviations, for a neighbourhood that is the query's own."""
    boxes: bool = False
    """Whether box queries are diffused too. That suits vectors: words link backgrounds as well."""


class Profile(Table):
    name: Name
    description: str = ""
    extractors: Annotated[Mapping[Name, ExtractorTable], BeforeValidator(expanded)]
    systems: Annotated[Mapping[Name, System], BeforeValidator(expanded)]
    depth: PositiveInt = 1000
    """How many images each system returns."""
    sample: PositiveInt = 400
    """The most images that the encoders are fitted on."""
    fusion: str = "combsum"
    diffusion: Diffusion = Diffusion()
    verification: Verification | None = None
    confidence: Mapping[Literal["picture", "box", "text"], Calibration] = {}
    """By kind of query."""

    @model_validator(mode="wrap")
    @classmethod
    def _checked(cls, given: Any, validate: Any) -> Self:
        try:
            profile = validate(given)
        except ValidationError as error:
            raise BadProfile(" ".join(map(_explained, error.errors()))) from None
        profile._check_references()
        return profile

    def _check_references(self) -> None:
        _check_choice("fusion", "fusion rule", self.fusion, FUSIONS)
        for name, system in self.systems.items():
            _check_choice(f"systems.{name}", "extractor", system.extractor, self.extractors)
            extractor = self.extractors[system.extractor]
            offered = extractor.descriptors + (
                extractor.overviews if isinstance(system.encoder, Vectors) else ()
            )
            for descriptor in system.encoder.descriptors:
                _check_choice(f"systems.{name}.encoder", "descriptor", descriptor, offered)
        for kind, calibration in self.confidence.items():
            for name in calibration.slopes:
                _check_choice(
                    f"confidence.{kind}", "evidence", name, [*self.systems, NEIGHBOURHOOD, VERIFIED]
                )
        if self.verification:
            _check_choice("verification", "system", self.verification.system, self.systems)
        if not any(system.weight for system in self.systems.values()):
            raise BadProfile("systems: One system at least needs a weight above 0.")


def _check_choice(place: str, what: str, given: str, valid: Any) -> None:
    if given not in valid:
        raise BadProfile(f"{place}: {UnknownChoice.among(what, given, valid)}")


def _explained(error: Any) -> str:
    message = "Unknown setting" if error["type"] in UNKNOWN else error["msg"]
    return f"{'.'.join(map(str, error['loc']))}: {message.removeprefix('Value error, ').rstrip('.')}."


def _files(folder: Path | None) -> dict[str, Path]:
    folders = [SHIPPED, folder] if folder else [SHIPPED]
    return {path.stem: path for each in folders for path in each.glob("[!.]*.toml")}


def profile_names(folder: Path | None = None) -> list[str]:
    return sorted(_files(folder))


def load_profile(name: str, folder: Path | None = None) -> Profile:
    """The profile in `NAME.toml`. A file in the user's `folder` takes the place of a shipped one."""
    files = _files(folder)
    if name not in files:
        raise UnknownChoice.among("profile", name, sorted(files))
    try:
        return Profile.model_validate(tomllib.loads(files[name].read_text("utf-8-sig")) | {"name": name})
    except (BadProfile, OSError, ValueError, RecursionError) as error:
        raise BadProfile(f"The profile {name}.toml cannot be used. {error}") from None
