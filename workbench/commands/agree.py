"""Agreement between labellings."""

from dataclasses import asdict, dataclass, field
from itertools import combinations
from pathlib import Path

from workbench.annotation.model import Annotation, Tier
from workbench.commands.inputs import CorpusLike, PathLike, as_corpus, reporting
from workbench.corpus.corpus import Corpus
from workbench.corpus.label_store import LabelStore, read_annotation
from workbench.corpus.scanning import find_labellings
from workbench.corpus.settings import find_settings
from workbench.datasets.utterances import read_utterances
from workbench.errors import FileError, UsageError, WorkbenchError
from workbench.evaluation.agreement import ListenerAgreement, SegmentAgreement, listener_agreement, segment_agreement
from workbench.evaluation.agreement_tables import listener_confusions, listener_table, segment_table
from workbench.evaluation.pages import write_json, write_page
from workbench.evaluation.scores import Confusion
from workbench.evaluation.table import Table
from workbench.formats.labels import FORMATS
from workbench.progress import Progress
from workbench.threads import map_readable
from workbench.vowels.listeners import judgements
from workbench.vowels.tokens import vowel_tokens


@dataclass(frozen=True)
class Agreement:
    listeners: ListenerAgreement | None
    segments: list[SegmentAgreement]
    labellings: dict[Path, dict[str, Annotation]] = field(
        default_factory=dict, repr=False
    )  # by recording, in lower case

    @property
    def tables(self) -> list[Table]:
        return [listener_table(self.listeners) if self.listeners else segment_table(self.segments)]

    @property
    def confusions(self) -> dict[str, Confusion]:
        if self.listeners:
            return listener_confusions(self.listeners)
        small = [each for each in self.segments if len(each.labels.labels) <= 100]
        return {f"{each.tier}: {each.first} against {each.second}": each.labels for each in small}

    def write(self, folder: Path) -> None:
        write_json(
            folder / "agreement.json",
            {"listeners": self.listeners and asdict(self.listeners), "segments": list(map(asdict, self.segments))},
        )
        write_page(folder / "agreement.html", "Agreement", self.tables, self.confusions)


def agree(
    *paths: CorpusLike, tier: str | None = None, out: PathLike | None = None, progress: Progress | None = None
) -> Agreement:
    """With one corpus, compare its listeners and its transcription. With several files or folders, their labels."""
    if not paths:
        raise UsageError("Give a corpus with listeners' answers, or two or more labellings.")
    with reporting(progress) as progress:
        if len(paths) == 1:
            agreement = Agreement(_among_listeners(as_corpus(paths[0]), progress), [])
        else:
            places = [path.catalogue.path if isinstance(path, Corpus) else Path(path) for path in paths]
            read = [_labellings(path, progress.share(number, len(places))) for number, path in enumerate(places)]
            by_path = {path.absolute(): own for path, own in zip(places, read, strict=True)}
            agreement = Agreement(None, _among_segmentations(places, read, tier, progress), by_path)
    if out:
        agreement.write(Path(out))
    return agreement


def _among_listeners(corpus: Corpus, progress: Progress) -> ListenerAgreement:
    tokens = vowel_tokens(corpus, read_utterances(corpus, progress))
    if not any((judged := judgements(corpus, tokens)).values()):
        raise FileError(corpus.catalogue.path, "has no listeners' answers; to compare segmentations, give two paths")
    return listener_agreement(judged, {token: token.category for token in tokens})


def _among_segmentations(
    paths: list[Path], labellings: list[dict[str, Annotation]], tier: str | None, progress: Progress
) -> list[SegmentAgreement]:
    distinct = len({path.name for path in paths}) == len(paths)
    found = []
    for (a, first), (b, second) in combinations(zip(paths, labellings, strict=True), 2):
        names = (a.name, b.name) if distinct else (str(a), str(b))
        if lone := sorted(first.keys() ^ second.keys()):
            progress.note(f"{len(lone)} recordings are in only one of {a} and {b}, such as {lone[0]}.")
        pairs = [(first[name], second[name]) for name in first if name in second]
        for name in [tier] if tier else dict.fromkeys(t.name for own, _ in pairs for t in own.tiers):
            tiers = [(x, y) for own, other in pairs if (x := own.find(name)) and (y := _partner(name, own, other))]
            progress.check()
            found += [segment_agreement(*names, tiers)] if tiers else []
    if not found:
        raise WorkbenchError("The labellings have no recording and tier in common.")
    return found


def _partner(name: str, own: Annotation, other: Annotation) -> Tier | None:
    return other.tiers[0] if len(own.tiers) == len(other.tiers) == 1 else other.find(name)


def _labellings(path: Path, progress: Progress) -> dict[str, Annotation]:
    if not path.is_dir():
        corpus = None if path.suffix.lower() in FORMATS else Corpus(path)
        return {"": corpus.labels.read(corpus.catalogue.recordings[0]) if corpus else read_annotation(path)}
    labels = LabelStore(find_settings(path.absolute())[1])
    read = map_readable(
        lambda each: (each.name.casefold(), labels.read(each, progress)),
        find_labellings(path),
        progress,
        "Reading labels",
    )
    return {name: annotation for name, annotation in read if annotation.tiers}
