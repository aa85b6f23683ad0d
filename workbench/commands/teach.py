"""Teach a tier of the user's own, score it, and propose its labels elsewhere."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from itertools import groupby
from pathlib import Path

from workbench.annotation.label import Span
from workbench.annotation.model import Tier
from workbench.commands.outputs import write_results
from workbench.corpus.corpus import Corpus
from workbench.corpus.recordings import Recording
from workbench.datasets.dataset import counted_once
from workbench.datasets.splits import held_out
from workbench.datasets.training_audio import training_audio
from workbench.datasets.utterances import read_utterances, utterances_in
from workbench.errors import FileError
from workbench.evaluation.pages import write_json, write_page
from workbench.evaluation.taught_experiment import TaughtEvaluation, divided, run_taught
from workbench.progress import Progress
from workbench.teaching.lessons import Lesson, lessons_in, parts_with_tier
from workbench.teaching.model import TaughtModel
from workbench.teaching.tasks import FEWEST_OF_A_TEXT, Kind, task_of


def read_lessons(corpus: Corpus, tier: str, progress: Progress) -> list[Lesson]:
    """The finished stretches of a tier, counting identical audio once."""
    utterances = read_utterances(corpus, progress)
    if not any(own for _, own in parts_with_tier(utterances, tier)):
        names = {own.bare_name for utterance in utterances for own in utterance.annotation.tiers}
        hint = "".join(f"; did you mean “{name}”?" for name in get_close_matches(tier, names, 1))
        raise FileError(corpus.catalogue.path, f"no recording has a tier “{tier}”{hint}")
    lessons = [lesson for lesson in lessons_in(utterances, tier) if lesson.finished]
    if not lessons:
        cause = f"no stretch of “{tier}” is finished; label some examples, or check some of its proposals"
        raise FileError(corpus.catalogue.path, cause)
    kept = set(counted_once([lesson.utterance for lesson in lessons]))
    return [lesson for lesson in lessons if lesson.utterance in kept]


def taught_model(lessons: list[Lesson], progress: Progress) -> TaughtModel:
    task = task_of(Counter(lesson.tier.bare_name for lesson in lessons).most_common(1)[0][0], lessons)
    model = TaughtModel.train(task, lessons, progress)
    texts = Counter(example.text for lesson in lessons for example in lesson.examples)
    progress.note(f"“{task.tier}” was taught from {texts.total():,} examples, as {task.description}.")
    if task.one_text:
        progress.note(f"Its texts hardly recur, so each label that is found reads “{task.one_text}”.")
    elif rare := [f"“{text}”" for text, count in sorted(texts.items()) if count < FEWEST_OF_A_TEXT]:
        progress.note(f"There is only one example of {', '.join(rare[:8])}. Label more, or mend the text.")
    for spellings in _by_case(texts):
        progress.note(f"{' and '.join(spellings)} differ only in case, and are learnt as different labels.")
    heard = training_audio([lesson.utterance for lesson in lessons], progress.silent())
    return replace(model, training_audio=heard)


def _by_case(texts: Iterable[str]) -> list[list[str]]:
    """Each group of texts that differ only in case, in quotation marks."""
    groups = [[f"“{text}”" for text in own] for _, own in groupby(sorted(texts, key=str.casefold), key=str.casefold)]
    return [group for group in groups if len(group) > 1]


def evaluate_tier(corpus: Corpus, test: Corpus | None, tier: str, folds: int, progress: Progress) -> TaughtEvaluation:
    """Cross-validate a tier on `corpus`, or teach it there and score it on `test`."""
    lessons = read_lessons(corpus, tier, progress.part(0, 0.05))
    if test:
        tested = read_lessons(test, tier, progress.part(0.05, 0.1))
        split = held_out(
            [each.utterance for each in lessons], [each.utterance for each in tested], [], progress.silent()
        )
        lessons = [each for each in lessons if each.utterance in split.folds[0].train]
        sides = [(lessons, [each for each in tested if each.utterance in split.scored])]
        progress.note(*split.notes)
    model = taught_model(lessons, progress.part(0.1, 0.35))
    if not test:
        parts, note = divided(lessons, folds)
        sides = [([each for other in parts if other is not part for each in other], part) for part in parts]
        progress.note(note)
    return run_taught(test or corpus, model.task, sides, model, progress.part(0.35, 1))


def write_taught(evaluation: TaughtEvaluation, json_path: Path, report: Path, progress: Progress) -> None:
    """Write the held-out labels, the scores and the report, into the report's folder."""
    recognised, score, task = evaluation.recognised, evaluation.score, evaluation.model.task
    write_results(evaluation.corpus, recognised, lambda each: [recognised[each]], report.parent, progress, "evaluating")
    errors = score.errors_ms
    content = {
        "tier": task.tier,
        "task": task.kind,
        "examples": evaluation.model.examples,
        "measure": score.measure,
        "value": score.value,
        "interval": score.interval,
        "precision": score.precision,
        "recall": score.recall,
        "mean_edge_error_ms": float(errors.mean()) if len(errors) else None,
        "confusion": vars(score.confusion),
        "learning_curve": [step._asdict() for step in evaluation.curve],
        "advice": evaluation.advice(),
        "notes": evaluation.notes,
        "problems": list(map(str, evaluation.problems)),
    }
    write_json(json_path, content)
    title = f"Evaluation of “{task.tier}” in {evaluation.corpus.catalogue.path.name} (hand-labelled)"
    write_page(
        report,
        title,
        evaluation.tables(),
        evaluation.confusions(),
        notes=evaluation.notes,
        problems=evaluation.problems,
    )


def proposals(
    corpus: Corpus, recording: Recording, model: TaughtModel, progress: Progress, span: Span | None = None
) -> list[Tier]:
    """The model's tier for each of a recording's speakers, or one for all if it finds events in a shared channel."""
    parts = list(parts_with_tier(utterances_in(corpus, recording, progress), model.task.tier))
    is_shared = bool(model.finder) and not any(each.has_own_channel or (own and own.speaker) for each, own in parts)
    if model.task.kind is Kind.NAMES:
        progress.note("Only the .workbench.json file beside each TextGrid says that a model gave these names. Keep it.")
    if not is_shared and any(own and not own.speaker and each.tier_speaker for each, own in parts):
        progress.note(f"A tier “{model.task.tier}” that names no speaker is labelled for the first speaker alone.")
    tiers = []
    for number, (utterance, own) in enumerate(parts[:1] if is_shared else parts):
        labels = model.labels(utterance, progress.share(number, len(parts)), span)
        speaker = own.speaker if own else "" if is_shared else utterance.tier_speaker
        tier = model.tier(labels, utterance.audio.duration).for_speaker(speaker)
        tiers.append(replace(tier, name=own.name) if own else tier)
    return tiers
