"""Keep an evaluation's results and models with its corpus."""

from workbench.commands.learn import Learnt
from workbench.commands.models import Model, save_model
from workbench.commands.train import train
from workbench.corpus.corpus import Corpus
from workbench.corpus.shelf import TAUGHT, Card, Kept, Shelf, counted_recordings, now
from workbench.evaluation import summary
from workbench.evaluation.experiment import Evaluation
from workbench.evaluation.runs import MOST_LABELS, Found, Matrix, Run, Score, Token, labels_digest, part_of, save_run
from workbench.evaluation.taught_experiment import TaughtEvaluation
from workbench.progress import Progress
from workbench.tiers.reference import MONOPHONES


def shelf_of(corpus: Corpus) -> Shelf:
    return Shelf(corpus.catalogue.home)


def keep_model(corpus: Corpus, model: Model, name: str, card: Card) -> Kept:
    shelf = shelf_of(corpus)
    save_model(model, path := shelf.free_path(name))
    return shelf.register(path, card)


def _keep_in_use(corpus: Corpus, model: Model, name: str, card: Card) -> Kept:
    """Keep a model and put it to use, in place of the last automatic one of its job."""
    shelf = shelf_of(corpus)
    kept, earlier = keep_model(corpus, model, name, card), shelf.models()
    shelf.use(card.job, kept.name)
    for other in earlier:
        if other.card.is_automatic and other.card.job == card.job and other.path != kept.path:
            shelf.delete(other)
    return kept


def keep_aligner(corpus: Corpus, learnt: Learnt) -> Kept:
    score = f"{learnt.after.within_20_ms:.1f}% of boundaries within 20 ms, from {learnt.before.within_20_ms:.1f}%"
    card = Card("aligner", learnt.model.front_end, now(), f"{learnt.checked:,} checked {learnt.unit}", score, True)
    return _keep_in_use(corpus, learnt.model, "own-aligner", card)


def _scores(evaluation: Evaluation) -> list[Score]:
    tiers = ((tier, each.system.name, own) for each in evaluation.tiers for tier, own in each.scores.items())
    scores = [Score(tier, name, own.accuracy, *own.interval) for tier, name, own in tiers if tier != MONOPHONES]
    scores += [Score("vowels", each.recipe, each.score.top[0], *each.score.interval) for each in evaluation.vowels]
    words = ((streams, each.system.name, own) for each in evaluation.tiers for streams, own in each.words.items())
    return scores + [Score(f"words from {streams}", name, own.top1, *own.interval) for streams, name, own in words]


def keep_run(corpus: Corpus, evaluation: Evaluation | TaughtEvaluation, progress: Progress) -> Run:
    """Save the scores, and what the first system recognised."""
    if isinstance(evaluation, TaughtEvaluation):
        tier, score = evaluation.model.task.tier, evaluation.score
        title, scores = f"“{tier}”", [Score(f"{tier}: {score.measure}", "taught", score.value, *score.interval)]
        tables, details, confusions = evaluation.tables(), [], evaluation.confusions()
        found = ((utterance, own, "taught") for utterance, own in evaluation.recognised.items())
    else:
        tier, scores = "", _scores(evaluation)
        title = ", ".join(dict.fromkeys(score.system for score in scores))
        tables, details = summary.headline_tables(evaluation), summary.detail_tables(evaluation)
        confusions = summary.confusions(evaluation)
        found = (
            (utterance, own, outcome.system.name)
            for outcome in evaluation.tiers[:1]
            for utterance, tiers in outcome.recognised.items()
            for own in tiers.values()
        )
    lanes: dict[str, list[Found]] = {}
    count = 0
    for utterance, own, system in found if evaluation.corpus.catalogue.path == corpus.catalogue.path else ():
        if (count := count + len(own.labels)) > MOST_LABELS:
            break
        name = corpus.catalogue.name_from_home(utterance.recording)
        lanes.setdefault(name, []).append(Found.of(own.for_speaker(utterance.tier_speaker), system))
    matrices = {name: Matrix.of(confusion) for name, confusion in confusions.items()}
    notes = [*evaluation.notes, *map(str, evaluation.problems)]
    digest = labels_digest(corpus, progress, tier)
    run = Run(title, now(), part_of(corpus), digest, tier, scores, tables, details, matrices, notes, lanes)
    if isinstance(evaluation, TaughtEvaluation):
        run.curve = [(step.examples, step.value, *step.interval) for step in evaluation.curve]
        for pair in evaluation.score.pairs[:MOST_LABELS]:
            name = evaluation.corpus.catalogue.name_from_home(pair.lesson.utterance.recording)
            run.tokens.append(Token(name, pair.lesson.tier.name, *pair.label.span, *pair.texts))
    save_run(shelf_of(corpus), run)
    return run


def keep_models(corpus: Corpus, evaluation: Evaluation | TaughtEvaluation, progress: Progress) -> list[Kept]:
    """Keep the first system of each job, trained on all the labels. None is put to use but a taught tier's."""
    if isinstance(evaluation, TaughtEvaluation):
        model, score = evaluation.model, evaluation.score
        examples = f"{model.examples:,} examples in {counted_recordings(len(model.training_audio or ()))}"
        card = Card(
            TAUGHT + model.task.tier,
            model.task.description,
            now(),
            examples,
            f"{score.measure} {score.value:.1f}%",
            True,
        )
        return [_keep_in_use(corpus, model, model.task.tier, card)]
    jobs = [("tiers", each.system) for each in evaluation.tiers[:1]] + [
        ("vowels", each.recipe) for each in evaluation.vowels[:1]
    ]
    found = []
    for number, (job, system) in enumerate(jobs):
        part = progress.share(number, len(jobs))
        if isinstance(system, str):
            recipe, name, trained = system, system, train(job, corpus, recipe=system, progress=part)
        else:
            features = None if system.is_encoder else system.front_end
            recipe, name = system.recipe, system.name
            trained = train(job, corpus, recipe=recipe, features=features, bigram=system.bigram, progress=part)
        own = [
            each
            for each in _scores(evaluation)
            if each.system == name and (each.measure == "vowels") == (job == "vowels")
        ]
        held_out = ", ".join(f"{each.measure} {each.value:.1f}%" for each in own)
        trained_on = f"{counted_recordings(len(trained.training_audio or ()))}, {evaluation.source}"
        found.append(keep_model(corpus, trained, f"{job}-{recipe}", Card(job, name, now(), trained_on, held_out, True)))
    return found
