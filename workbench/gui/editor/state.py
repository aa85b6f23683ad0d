"""What the editor shows and what is selected in it."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import lru_cache

from PySide6.QtCore import QObject, Signal

from workbench.annotation.edges import partner_of
from workbench.annotation.finished import finished_stretches, is_teachable
from workbench.annotation.label import Label, Span
from workbench.annotation.model import Annotation, Tier
from workbench.annotation.results import with_accepted
from workbench.annotation.tiling import fitted
from workbench.corpus.conventions import Conventions
from workbench.corpus.document import Document
from workbench.corpus.inventories import inventory
from workbench.corpus.pitch_corrections import PitchCorrections
from workbench.errors import FileError
from workbench.formats.audio import AudioFile
from workbench.gui.editor.tile_kinds import NO_EDITS, PitchEdits
from workbench.gui.session.lanes import Lane, arranged, folded
from workbench.gui.shell.preferences import PreferenceStore
from workbench.phonetics.phone_sets import built_in

_FIRST_VIEW = 10.0  # A recording opens with at most so many seconds in view.
_NARROWEST = 0.002


def _teaching(tier: Tier, annotation: Annotation) -> tuple[Span, ...]:
    """The stretches to show as finished. Only a tier that can be taught has any that nobody marked."""
    if is_teachable(tier):
        return finished_stretches(tier, annotation)
    return tuple((start, end) for start, end in tier.finished if end > start)


class EditorState(QObject):
    opened = Signal()
    edited = Signal()
    pitch_drawn = Signal(object, object)  # It carries the times and the Hz of a line that was drawn.
    boundary_moved = Signal(float)  # It carries the time at which a person has put one.
    selected = Signal()
    moved = Signal()  # Something has changed that only needs painting again.

    def __init__(self, preferences: PreferenceStore, parent: QObject) -> None:
        super().__init__(parent)
        self.preferences = preferences
        self.document: Document | None = None
        self.view: Span = (0.0, 1.0)
        self.selection: Span = (0.0, 0.0)
        self.tier_index = 0
        self.result: Lane | None = None  # This result lane was clicked last, and none of the recording's own since.
        self.listed_result = ""  # The selection was chosen from a list of the results in the lane with this title.
        self.lanes: list[Lane] = []
        self.every_lane: list[Lane] = []  # The hidden ones are here too.
        self.folded: set[str] = set()  # Only the first lane of each of these speakers shows.
        self.pitch_edits = NO_EDITS
        self._conventions: Conventions | None = None
        self._results: list[Lane] = []
        self._preview: Annotation | None = None
        self._earlier_view = self.view
        preferences.changed.connect(self._arrange)

    def open(self, document: Document | None, results: list[Lane]) -> None:
        self.document, self._results, self._preview, self.result = document, results, None, None
        self.listed_result, self.folded = "", set()
        if document:
            self.audio: AudioFile = document.corpus.catalogue.audio(document.recording)
            self.view = self._earlier_view = (max(0.0, self.annotation.start), min(self.annotation.end, _FIRST_VIEW))
            self.selection = (self.view[0], self.view[0])
            self.read_pitch_edits()
        self._arrange()
        self.opened.emit()
        self.selected.emit()

    def use_conventions(self, conventions: Conventions | None) -> None:
        """Take conventions whose phone set and tier scheme are loaded already, so that nothing here waits for them."""
        self._conventions = conventions
        self._arrange()

    def show_results(self, results: list[Lane]) -> None:
        self._results, self.result = results, None
        self._arrange()

    def fold(self, speakers: set[str]) -> None:
        self.folded = speakers
        self._arrange()
        self.selected.emit()

    def use_channel(self, channel: int) -> None:
        self.audio = AudioFile(self.audio.path, channel)
        self.read_pitch_edits()
        self.selected.emit()

    def read_pitch_edits(self) -> None:
        assert self.document
        try:
            edits = PitchCorrections(self.document.corpus.catalogue).of(self.document.recording, self.audio.channel)
        except FileError as error:
            edits, notice = (), f"Corrections to the pitch are not shown. {error}"
            self.document.notices += [notice] * (notice not in self.document.notices)
        self.pitch_edits = PitchEdits(edits) if edits else NO_EDITS

    # Labels

    @property
    def annotation(self) -> Annotation:
        return self._preview or (self.document.annotation if self.document else Annotation.of([]))

    @property
    def tier(self) -> Tier:
        return self.annotation.tiers[self.tier_index]

    @property
    def lane(self) -> Lane | None:
        """The selected tier has this lane, unless it is hidden."""
        return next((lane for lane in self.lanes if lane.index == self.tier_index), None)

    @property
    def label_index(self) -> int | None:
        """The label that typing goes into: the interval in which the selection starts, or the point at the cursor."""
        if not self.lane or self.result:
            return None
        return (
            self.tier.boundary_at(self.selection[0]) if self.tier.is_points else self.tier.index_at(self.selection[0])
        )

    @property
    def label(self) -> Label | None:
        return None if (index := self.label_index) is None else self.tier.labels[index]

    def preview(self, annotation: Annotation | None) -> None:
        """Show an edit that is still being made."""
        self._preview = annotation
        shown = self.annotation
        self.lanes = [
            lane
            if lane.index is None
            else replace(lane, tier=(tier := shown.tiers[lane.index]), partner=partner_of(shown, tier))
            for lane in self.lanes
        ]
        self.moved.emit()

    def edit(self, annotation: Annotation, description: str, run: Hashable = None) -> None:
        assert self.document
        self.document.edit(annotation, description, run)
        self.refresh()

    def edit_tier(self, tier: Tier, description: str, run: Hashable = None) -> None:
        self.edit(self.annotation.with_tier(self.tier_index, tier), description, run)

    def accept(self, results: Iterable[Tier], description: str) -> None:
        """Merge results as one edit. They stay marked as a model's until a person edits or checks them."""
        self.edit(fitted(with_accepted(self.annotation, list(results)), self.audio.duration)[0], description)

    def refresh(self) -> None:
        """Catch up with a change to the document."""
        self._preview = None
        self._arrange()
        self.edited.emit()
        self.selected.emit()

    def _arrange(self) -> None:
        annotation, conventions, preferences = self.annotation, self._conventions, self.preferences.values
        own = [
            Lane(tier.name, tier, n, finished=_teaching(tier, annotation), partner=partner_of(annotation, tier))
            for n, tier in enumerate(annotation.tiers)
        ]
        if conventions:

            @lru_cache(maxsize=1024)
            def converted(text: str) -> str:
                phone = conventions.phone(text)
                return (phone and built_in(preferences.notation).spell(phone)) or conventions.shown(text)

            own = [
                replace(lane, inventory=inventory(conventions, lane.tier), shown_as=conventions.shown) for lane in own
            ]
            if preferences.notation != "written":
                own = [replace(lane, shown_as=converted) if lane.inventory.is_phones else lane for lane in own]
        self.every_lane = arranged(own, self._results, annotation, ())
        self.lanes = folded(arranged(own, self._results, annotation, preferences.hidden_tiers), self.folded)
        if not self.lane:
            shown = [lane.index for lane in self.lanes if lane.index is not None]
            self.tier_index = min(shown, key=lambda index: abs(index - self.tier_index), default=0)
        self.moved.emit()

    # Time

    @property
    def limits(self) -> Span:
        return self.annotation.start, self.annotation.end

    def show(self, start: float, end: float, remember: bool = False) -> None:
        low, high = self.limits
        width = min(max(end - start, _NARROWEST), high - low)
        start = min(max((start + end - width) / 2, low), high - width)
        self._earlier_view = self.view if remember else self._earlier_view
        self.view = (start, start + width)
        self.moved.emit()

    def zoom(self, factor: float, about: float | None = None) -> None:
        """Scale the view's width, about a time that keeps its place; by default the selection, if it is in view."""
        start, end = self.view
        if about is None:
            about = sum(self.selection) / 2 if start < sum(self.selection) / 2 < end else (start + end) / 2
        factor = max(factor, _NARROWEST / (end - start))
        self.show(about - (about - start) * factor, about + (end - about) * factor, remember=True)

    def zoom_back(self) -> None:
        self.show(*self._earlier_view, remember=True)

    def scroll(self, share: float) -> None:
        start, end = self.view
        self.show(start + share * (end - start), end + share * (end - start))

    def select(self, start: float, end: float, tier_index: int | None = None) -> None:
        low, high = self.limits
        self.selection = min(max(min(start, end), low), high), max(min(max(start, end), high), low)
        if tier_index is not None:
            self.tier_index, self.result, self.listed_result = tier_index, None, ""
            if self.folded and not self.lane and self.tier.speaker in self.folded:
                self.fold(self.folded - {self.tier.speaker})
        self.selected.emit()

    def reveal(self, widest: float | None = None) -> None:
        """Scroll to the selection if it is out of sight. With `widest`, zoom so that it is easy to see."""
        (start, end), (left, right) = self.selection, self.view
        width = max(min(right - left, widest), 1.3 * (end - start), 0.4) if widest else right - left
        if start < left or end > right or width != right - left:
            middle = (start + min(end, start + 0.8 * width)) / 2
            self.show(middle - width / 2, middle + width / 2)
