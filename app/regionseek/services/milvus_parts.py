"""Saved parts in Milvus. A generation has a table for each system, which all its parts share."""

from collections.abc import Mapping, Sequence

from regionseek.index.remote import REMOTE
from regionseek.profiles.profile import Profile
from regionseek.storage.milvus import Milvus
from regionseek.storage.milvus_table import MilvusTable
from regionseek.storage.parts import Part
from regionseek.values import Signature


def tables(milvus: Milvus, profile: Profile, generation_id: int) -> dict[str, MilvusTable]:
    """By system, for those whose kind of index can lie in Milvus."""
    return {
        name: MilvusTable(milvus, milvus.name(generation_id, number))
        for number, name in enumerate(sorted(profile.systems))
        if profile.systems[name].encoder.index in REMOTE
    }


def misplaced(milvus: Milvus | None, profile: Profile, saved: Sequence[Part]) -> set[str]:
    """The tokens of those of a generation's parts that are not where they belong."""
    unfit = {part.token for part in saved if part.in_milvus != bool(milvus)}
    if milvus and (tokens := {part.token for part in saved} - unfit):
        for table in tables(milvus, profile, saved[0].generation_id).values():
            unfit |= tokens - (table.sealed(tokens) if table.load() else set())
    return unfit


def write(
    milvus: Milvus,
    profile: Profile,
    part: Part,
    earlier: Sequence[Part],
    keys: Sequence[int],
    signatures: Sequence[Mapping[str, Signature]],
) -> None:
    """What the `earlier` parts have put there stays, so a merge sends no image again.

    A key's signature never changes and a deleted key never returns, so a builder that has lost its lease
    can do no harm here.
    """
    within = [each for each in earlier if part.after <= each.after < part.until]
    for name, table in tables(milvus, profile, part.generation_id).items():
        points = REMOTE[profile.systems[name].encoder.index].points
        if keys:
            vectors = signatures[0][name].arrays.get("vectors")
            table.create(None if vectors is None else vectors.shape[1])
        if not table.load():
            continue
        sealed = table.sealed([each.token for each in within])
        spans = [range(each.after + 1, each.until + 1) for each in within if each.token in sealed]
        table.put(
            (key, each[name], points(each[name]))
            for key, each in zip(keys, signatures, strict=True)
            if not any(key in span for span in spans)
        )
        table.keep_only(keys, part.after, part.until)
        table.seal(part.token)
