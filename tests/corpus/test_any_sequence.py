"""Whatever is done to a corpus, in whatever order, no person's work is lost and no model's is taken for theirs.

The test keeps its own account of what a person did to each file, and compares the files with that after every step.
"""

import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import count
from pathlib import Path

import numpy as np
import parselmouth
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from parselmouth.praat import call

import workbench
from tests.helpers import DEMO
from workbench import Corpus, Progress, WorkbenchError, read_annotation
from workbench.alignment.shipped import shipped_phone_model
from workbench.annotation import edits
from workbench.commands.in_place import align_in_place, redo_unchecked
from workbench.corpus.search import Query, find, replaced
from workbench.corpus.workspace import Workspace

CLOSE = 0.0011  # An EAF rounds times to the millisecond.
TAKES = {"rms/sentence-1": "The judge took a short pause before she spoke.", "slt/word-zoom": "zoom"}
TYPED = {"words": "vision", "phones": "ZH"}
numbers, flags = st.integers(0, 99), st.booleans()


@cache
def aligners():
    """The second puts every boundary somewhere else, so that a realignment has something to change."""
    shipped = shipped_phone_model()
    return shipped, replace(
        shipped, durations=np.add(shipped.durations, [0.5, -0.1]), priors=shipped.priors[::-1].copy()
    )


def close(first, second):
    return abs(first - second) < CLOSE


@dataclass
class Account:
    """What a person has done in one TextGrid. Labels are (tier, start, end, text)."""

    path: Path
    typed: list = field(default_factory=list)  # Emptied labels are here too.
    accepted: list = field(default_factory=list)
    boundaries: list = field(default_factory=list)  # These are (tier, time).
    checked: bool = False

    def is_involved(self, name, start, end):
        spans = [(a, b) for own, a, b, _ in self.typed + self.accepted if own == name]
        spans += [(time, time) for own, time in self.boundaries if own == name]
        return any(a < end + CLOSE and b > start - CLOSE for a, b in spans)

    def verify(self):
        annotation = read_annotation(self.path)
        assert annotation.checked or not self.checked
        assert not {"words (model) (model)", "phones (model)"} & {tier.name for tier in annotation.tiers}
        for name, start, end, text in self.typed + self.accepted:
            found = annotation[name].between(start + CLOSE, end - CLOSE)
            assert [label.text for label in found] == [text]
            assert not text or (close(found[0].start, start) and close(found[0].end, end))
            assert found[0].checked or (name, start, end, text) not in self.accepted
        for name, time in self.boundaries:
            assert annotation[name].boundary_at(time, CLOSE) is not None
        for tier in annotation.tiers:
            if not tier.name.endswith(("(original)", "(corpus)")):  # Those are copies of another file's tiers.
                self.verify_sources(tier)

    def verify_sources(self, tier):
        def is_listed(label, listed):
            return any(
                (name, text) == (tier.name, label.text) and close(start, label.start) for name, start, _, text in listed
            )

        for label in tier.labelled:
            assert (label.source == "person") == is_listed(label, self.typed)
            assert label.trusted == is_listed(label, self.accepted)
            is_placed = any(name == tier.name and close(time, label.start) for name, time in self.boundaries)
            assert (label.start_source == "person") == is_placed


class Work(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.names = Path(tempfile.mkdtemp()), count()
        self.corpus, self.out = self.folder / "corpus", self.folder / "out"
        self.earlier_home, os.environ["WORKBENCH_HOME"] = os.environ["WORKBENCH_HOME"], str(self.folder / "home")
        for take, text in TAKES.items():
            (path := self.corpus / f"{take}.flac").parent.mkdir(parents=True)
            shutil.copyfile(DEMO / f"{take}.flac", path)
            path.with_suffix(".txt").write_text(text)
        workbench.align(self.corpus, out=self.corpus)
        workbench.align(self.corpus / "rms", out=self.out / "rms")
        self.accounts = [Account(path) for path in sorted(self.folder.glob("[co]*/*/*.TextGrid"))]

    def teardown(self):
        os.environ["WORKBENCH_HOME"] = self.earlier_home
        shutil.rmtree(self.folder)

    @invariant()
    def nothing_is_lost_or_misattributed(self):
        for account in self.accounts:
            account.verify()

    def pick(self, file, name, place):
        """An account, a tier's index, and that of a label in it of which neither it nor its neighbour is a person's."""
        account = self.accounts[file % len(self.accounts)]
        annotation = read_annotation(account.path)
        tier = annotation[name]
        free = [
            index
            for index, label in enumerate(tier.labels)
            if index and label.text and label.duration > 0.03
            if not account.is_involved(name, tier.labels[index - 1].start, label.end)
        ]
        return (account, annotation.index_of(tier), free[place % len(free)]) if free else None

    def in_editor(self, account, change):
        if account is self.accounts[2] and not (self.corpus / "rms/sentence-1.flac").exists():
            return False  # The output folder's recording has been renamed.
        workspace = Workspace(Corpus(account.path))
        document = workspace.document(workspace.corpus.catalogue.recordings[0])
        document.edit(change(document.annotation), "editing")
        document.save()
        workspace.close()
        return True

    def in_praat(self, account, *commands):
        grid = parselmouth.read(str(account.path))
        for command in commands:
            call(grid, *command)
        grid.save(str(account.path))
        return True

    # What people do

    @rule(file=numbers, name=st.sampled_from(list(TYPED)), place=numbers, empties=flags, in_praat=flags)
    def retype(self, file, name, place, empties, in_praat):
        if picked := self.pick(file, name, place):
            (account, tier, index), text = picked, "" if empties else TYPED[name]
            span = read_annotation(account.path).tiers[tier].labels[index].span
            if (
                self.in_praat(account, ("Set interval text", tier + 1, index + 1, text))
                if in_praat
                else self.in_editor(account, lambda a: a.with_tier(tier, edits.set_text(a.tiers[tier], index, text)))
            ):
                account.typed.append((name, *span, text))

    @rule(file=numbers, name=st.sampled_from(list(TYPED)), place=numbers, in_praat=flags)
    def move_boundary(self, file, name, place, in_praat):
        if picked := self.pick(file, name, place):
            account, tier, index = picked
            left, right = read_annotation(account.path).tiers[tier].labels[index - 1 : index + 1]
            time = right.start + right.duration * 0.37
            commands = [
                ("Remove left boundary", tier + 1, index + 1),
                ("Insert boundary", tier + 1, time),
                ("Set interval text", tier + 1, index, left.text),
                ("Set interval text", tier + 1, index + 1, right.text),
            ]
            if (
                self.in_praat(account, *commands)
                if in_praat
                else self.in_editor(account, lambda a: edits.move_boundaries(a, [(tier, index)], time))
            ):
                account.boundaries.append((name, time))

    @rule(file=numbers, name=st.sampled_from(list(TYPED)), place=numbers)
    def accept(self, file, name, place):
        if picked := self.pick(file, name, place):
            account, tier, index = picked
            label = read_annotation(account.path).tiers[tier].labels[index]
            if self.in_editor(account, lambda a: a.with_tier(tier, edits.accept(a.tiers[tier], index))):
                account.accepted.append((name, *label.span, label.text))

    @rule(file=numbers, takes_back=flags)
    def check_the_words(self, file, takes_back):
        account = self.accounts[file % len(self.accounts)]
        words = (annotation := read_annotation(account.path))["words"]
        if account.checked or not self.in_editor(
            account, lambda a: edits.mark_checked(a, True, [annotation.index_of(words)])
        ):
            return
        if takes_back:
            self.in_editor(account, lambda a: edits.mark_checked(a, False))
        else:
            account.checked = True
            account.accepted += [("words", *label.span, label.text) for label in words.labelled]

    @rule(text=st.sampled_from(["AO1", "S", "M", "T"]))
    def replace_all(self, text):
        for account in self.accounts[:2]:
            hits = find(Corpus(account.path), Query(text, "phones"), Progress())
            hits = [hit for hit in hits if not account.is_involved("phones", *hit.label.span)]
            self.in_editor(account, lambda a, hits=hits: replaced(a, [(hit, "OY1") for hit in hits]))
            account.typed += [("phones", *hit.label.span, "OY1") for hit in hits]

    @rule(file=numbers, with_record=flags)
    def rename_and_move(self, file, with_record):
        account = self.accounts[file % 2]
        (target := self.corpus / f"moved-{next(self.names)}" / "take.flac").parent.mkdir()
        for suffix in (".flac", ".txt", ".TextGrid", ".workbench.json"):
            if (path := account.path.with_suffix(suffix)).exists():
                path.rename(target.with_suffix(suffix)) if with_record or "json" not in suffix else path.unlink()
        account.path = target.with_suffix(".TextGrid")

    @rule(file=numbers)
    def go_through_elan(self, file):
        account, eaf = self.accounts[file % 2], self.folder / f"{next(self.names)}.eaf"
        annotation = read_annotation(account.path)
        if annotation.find("mismatches"):  # ELAN has no points.
            return
        workbench.convert(account.path, eaf)
        for suffix in (".TextGrid", ".workbench.json"):
            account.path.with_suffix(suffix).unlink(missing_ok=True)
        workbench.convert(eaf, account.path)
        account.boundaries = [  # ELAN has no boundary between two blanks either.
            (name, time)
            for name, time in account.boundaries
            if any(label.text for label in annotation[name].between(time - CLOSE, time + CLOSE))
        ]

    # What commands do

    def target(self, elsewhere):
        return self.out if elsewhere else self.corpus

    @rule(other=flags, retime=flags, elsewhere=flags)
    def align(self, other, retime, elsewhere):
        workbench.align(
            self.corpus, model=aligners()[other], retime=retime, out=self.target(elsewhere), progress=Progress()
        )

    @rule(other=flags, redo=flags)
    def align_as_the_window_and_learn_do(self, other, redo):
        (redo_unchecked if redo else align_in_place)(Corpus(self.corpus), aligners()[other], Progress())

    @rule(words=st.sampled_from([None, ["cap", "dish"]]), elsewhere=flags)
    def recognise(self, words, elsewhere):
        workbench.recognise(self.corpus, words=words, out=self.target(elsewhere), progress=Progress())

    @rule(command=st.sampled_from(["endpoint", "annotate", "evaluate"]), elsewhere=flags)
    def write_other_tiers(self, command, elsewhere):
        options = {"recipes": ["hmm"], "features": "cepstral"} if command == "evaluate" else {}
        word = self.accounts[1].path.parent
        source, out = self.corpus, self.target(elsewhere)
        if command == "annotate":
            source, out = word, out / word.name
        with suppress(WorkbenchError):  # There may be too little to train on.
            getattr(workbench, command)(source, out=out, progress=Progress(), **options)

    @rule(file=numbers, command=st.sampled_from(["convert", "measure", "classify", "search"]))
    def aim_at_the_labels(self, file, command):
        account = self.accounts[file % len(self.accounts)]
        path = account.path
        if command == "convert":
            (self.folder / "other.lab").write_text("0 5000000 aa\n")
            if account.is_involved("phones", 0, 9):
                with pytest.raises(WorkbenchError, match="has a different tier"):
                    workbench.convert(self.folder / "other.lab", path)
        else:
            with pytest.raises(WorkbenchError, match="is the name of a recording, of labels"):
                getattr(workbench, command)(self.corpus, *(["a"] if command == "search" else []), out=path)


TestWork = Work.TestCase
TestWork.settings = settings(
    max_examples=int(os.environ.get("WORKBENCH_SEQUENCES", 12)),
    stateful_step_count=25,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
