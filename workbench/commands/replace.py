"""Replace the text of labels across a corpus."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from workbench.annotation.model import Annotation
from workbench.commands.inputs import CorpusLike, as_corpus, reporting
from workbench.corpus.corpus import Corpus
from workbench.corpus.document import Document
from workbench.corpus.label_files import Stored
from workbench.corpus.label_store import LabelStore
from workbench.corpus.recordings import Recording
from workbench.corpus.search import Hit, Query, find, replaced
from workbench.progress import Progress
from workbench.threads import map_readable

_REASON = "replacing"


@dataclass(frozen=True)
class Replacement:
    """The new texts for one recording's hits. A label that has been edited since it was found is left alone."""

    recording: Recording
    changes: list[tuple[Hit, str]]

    def save(self, labels: LabelStore) -> int:
        """Change the labels on disk, and return how many changed."""
        count = 0

        def change(stored: Stored) -> Stored:
            nonlocal count
            annotation, count = self._applied(stored.annotation)
            return dataclasses.replace(stored, annotation=annotation)

        labels.update(self.recording, change, _REASON)
        return count

    def edit(self, document: Document) -> int:
        """Change an open document as one edit that can be undone, and return how many labels changed."""
        annotation, count = self._applied(document.annotation)
        document.edit(annotation, _REASON)
        return count

    def _applied(self, before: Annotation) -> tuple[Annotation, int]:
        after = replaced(before, self.changes)
        pairs = zip(before.tiers, after.tiers, strict=True)
        return after, sum(int(old.labels.differs_from(new.labels).sum()) for old, new in pairs if old is not new)


def replace(
    path: CorpusLike,
    pattern: str,
    replacement: str,
    *,
    tier: str = "",
    context: str = "",
    context_tier: str = "",
    whole: bool = True,
    progress: Progress | None = None,
) -> dict[str, int]:
    r"""Give a new text to each label that `search` would find, and save it. Return the count for each changed file.

    In `replacement`, \1 stands for the pattern's first group. Without `whole`, each match within a label is replaced.
    The new texts count as a person's, and the earlier version of each file is kept.
    """
    corpus, query = as_corpus(path), Query(pattern, tier, context, context_tier, whole)

    def save(planned: Replacement) -> tuple[str, int]:
        return planned.recording.name, planned.save(corpus.labels)

    with reporting(progress) as progress:
        plan = plan_replacements(corpus, query, replacement, progress.part(0, 0.4))
        return {name: count for name, count in map_readable(save, plan, progress.part(0.4, 1), "Replacing") if count}


def plan_replacements(corpus: Corpus, query: Query, template: str, progress: Progress) -> list[Replacement]:
    """Work out every change before any is made, so that a faulty pattern or template changes nothing."""
    hits = find(corpus, query, progress)
    texts = new_texts(hits, query, template, progress)
    changes = defaultdict(list)
    for hit in hits:
        if texts[hit.label.text] != hit.label.text:
            changes[hit.recording].append((hit, texts[hit.label.text]))
    return [Replacement(recording, own) for recording, own in changes.items()]


def new_texts(hits: Iterable[Hit], query: Query, template: str, progress: Progress) -> dict[str, str]:
    """Return what each distinct text among `hits` would become."""
    texts = {}
    for text in dict.fromkeys(hit.label.text for hit in hits):
        progress.check()
        texts[text] = query.replacement(text, template)
    return texts
