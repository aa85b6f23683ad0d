"""What every transcript is read as. Times are in seconds."""

from typing import NamedTuple

# This matches Teams' 0:1:3.450, as well as 1:23, 00:01:23 and 00:01:23,450.
CLOCK = r"(?:\d{1,2}(?::[0-5]?\d){2}\.\d{1,6}|\d{1,3}(?::[0-5]\d){1,2}(?:[.,]\d{1,6})?)"
_UNNAMED = "Unknown"  # This is whoever speaks before the first name.


class Passage(NamedTuple):
    """A stretch of one speaker's text, with whichever of its times the transcript gives."""

    speaker: str
    text: str
    start: float | None = None
    end: float | None = None


class Transcript(NamedTuple):
    """If it `is_timed`, every passage has both times, and they bound its speech. Otherwise any times are rough."""

    passages: list[Passage]
    left_out: tuple[str, ...] = ()  # These lines were taken for titles and headers.
    is_timed: bool = False

    @property
    def text(self) -> str:
        return "\n".join(passage.text for passage in self.passages)

    def joined(self) -> list[Passage]:
        """The passages, with each joined to its speaker's last if no time parts them, or if their times overlap."""
        groups: list[list[Passage]] = []
        latest: dict[str, list[Passage]] = {}
        for passage in sorted(self.passages, key=lambda each: each.start or 0) if self.is_timed else self.passages:
            group = latest.get(passage.speaker)
            if self.is_timed:
                continues = group and (passage.start or 0) < max(each.end or 0 for each in group)
            else:
                continues = group and group is groups[-1] and passage.start in (None, group[0].start)
            if group and continues:
                group.append(passage)
            else:
                latest[passage.speaker] = [passage]
                groups.append(latest[passage.speaker])
        wholes = [self._whole(group) for group in groups]
        return [each._replace(speaker=each.speaker or _UNNAMED) for each in wholes] if len(latest) > 1 else wholes

    def _whole(self, group: list[Passage]) -> Passage:
        end = max(each.end or 0 for each in group) if self.is_timed else group[-1].end
        return group[0]._replace(text=" ".join(each.text for each in group), end=end)


def seconds(time: str) -> float:
    """The value of a time written as seconds, as minutes:seconds or as hours:minutes:seconds."""
    parts = time.replace(",", ".").rstrip("s ").split(":")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(parts)))
