import json

import pytest

from tests.helpers import run
from workbench import Corpus, Progress, agree, evaluate
from workbench.datasets.utterances import read_utterances
from workbench.vowels.listeners import NOT_SURE, ListeningSession, context_span, judgements, labels_from
from workbench.vowels.tokens import vowel_tokens


@pytest.fixture
def material(small):
    corpus = Corpus(small)
    return corpus, vowel_tokens(corpus, read_utterances(corpus, Progress()))


def test_shares_divide_one_seeded_shuffle(material):
    corpus, tokens = material
    halves = [ListeningSession(corpus, tokens, name, 5, share, 2).tokens for share, name in enumerate("ab", 1)]
    assert sorted(map(tokens.index, halves[0] + halves[1])) == list(range(len(tokens)))
    assert halves[0] == ListeningSession(corpus, tokens, "c", 5, 1, 2).tokens != tokens[::2]


def test_a_session_resumes_even_after_a_torn_last_line(material):
    corpus, tokens = material
    session = ListeningSession(corpus, tokens, "Al/1")
    for label in ("iy", "aa"):
        session.answer(label)
    with next(corpus.catalogue.home.glob("listeners/*")).open("a") as file:
        file.write('{"file": "aw')
    resumed = ListeningSession(corpus, tokens, "Al/1")
    assert resumed.current is session.current
    resumed.back()
    resumed.answer("uw")
    assert judgements(corpus, tokens) == {"Al/1": dict(zip(session.tokens, ["iy", "uw"], strict=False))}
    assert ListeningSession(corpus, tokens, "AL/1").position == 0


def test_not_sure_is_ignored_in_training_and_becomes_the_transcription_in_testing(material):
    corpus, tokens = material
    for name, answers in {"a": ["iy", NOT_SURE, "iy"], "b": [NOT_SURE, NOT_SURE, "aa"]}.items():
        session = ListeningSession(corpus, tokens, name)
        for label in answers:
            session.answer(label)
    one, two, three = session.tokens[:3]
    assert labels_from("listeners", corpus, tokens, for_training=True) == {one: "iy"}
    assert labels_from("listeners", corpus, tokens, for_training=False) == {
        one: "iy",
        two: two.category,
        three: three.category,
    }
    assert labels_from("b", corpus, tokens, for_training=True) == {three: "aa"}


def test_the_context_is_the_two_neighbouring_segments(material):
    token = material[1][3]
    index = token.utterance.segments.index(token.segment)
    assert context_span(token) == (token.utterance.segments[index - 1].start, token.utterance.segments[index + 1].end)


def test_every_pairing_of_sources_is_scored_beside_human_agreement(material, tmp_path):
    corpus, tokens = material
    session = ListeningSession(corpus, tokens, "<b>swapper</b>")
    swap = {"ax": "ih", "ih": "ax"}
    while session.current:
        session.answer(swap.get(session.current.category, session.current.category))
    scores = {
        key[1:]: s.top[0] for key, s in evaluate(corpus, recipes=["pairwise"], out=tmp_path / "out").pairings.items()
    }
    assert len(scores) == 4
    assert scores["listeners", "listeners"] == pytest.approx(scores["transcription", "transcription"], abs=3)
    assert scores["listeners", "transcription"] < scores["listeners", "listeners"] - 5
    expected = 100 * sum(token.category not in swap for token in tokens) / len(tokens)
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert f"with the transcription on {expected:.1f}%" in page
    assert "<b>swapper" not in page
    assert agree(corpus).listeners.pairs[0].sure == pytest.approx(expected)
    assert run("agree", corpus.catalogue.path, "--out", tmp_path) == 0
    assert json.loads((tmp_path / "agreement.json").read_text())["listeners"]["pairs"][0]["tokens"] == len(tokens)
