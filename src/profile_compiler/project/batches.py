"""Dividing an agent's files, so that an edit of one leaves the other batches as they were."""

from dataclasses import dataclass
from zlib import crc32

from profile_compiler.compile.inputs import Document
from profile_compiler.project.index import Index
from profile_compiler.traversal import grouped


@dataclass(frozen=True)
class Batch:
    own: tuple[Document, ...]
    # What they extend, where another batch has it among its own.
    ancestors: frozenset[Document] = frozenset()

    def __hash__(self) -> int:
        """It is looked up at every step, and no two batches of one agent start alike."""
        return hash(self.own[:1])


def joined(batches: list[Batch]) -> Batch:
    own = tuple(each for batch in batches for each in batch.own)
    return Batch(own, frozenset(each for batch in batches for each in batch.ancestors).difference(own))


def batches_of(index: Index, size: int) -> list[Batch]:
    """Of up to about `size` files. Those that are no company's are apart from the others, and come first."""
    documents = (*index.documents.values(), *index.sources.addressed.values())
    if len(documents) < size:
        return [Batch(documents)]
    everything = dict.fromkeys([*documents, *index.shared_ancestors])
    kinds = grouped(everything, lambda each: each.company is None)
    parts = (*_divided(kinds.get(True, []), size), *_divided(kinds.get(False, []), size))
    return [Batch(tuple(own), frozenset(index.ancestors_of(own)).difference(own)) for own in parts]


def _divided(documents: list[Document], size: int) -> list[list[Document]]:
    count = 1 << (len(documents) // size).bit_length()
    return list(grouped(documents, lambda each: crc32(each.slug.encode()) % count).values())
