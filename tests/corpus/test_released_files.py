"""Files as release 0.1.0 wrote them."""

from tests.helpers import tier
from workbench import read_annotation, write_annotation
from workbench.annotation.model import Annotation
from workbench.corpus.journal import abandoned_work
from workbench.formats import label_record


def test_label_sources(tmp_path):
    write_annotation(Annotation.of([tier("phones", [0, 0.1, 1], "ə|b")]), path := tmp_path / "a.TextGrid")
    label_record.path_for(path).write_text(
        '{"version": 1, "checked": true, "tiers": {"phones": [[0.0, 0.1, "ə", "model", true, 0.25, null]]}}', "utf-8"
    )
    found = [(label.source, label.checked, label.confidence) for label in read_annotation(path)["phones"].labels]
    assert found == [("model", True, 0.25), ("person", False, None)]
    assert label_record.is_checked(path)


def test_unsaved_edits(home):
    (home / "unsaved/0").mkdir(parents=True)
    label = '[0.0, 1.0, "%s", "person", false, null, null]'
    (home / "unsaved/0/0.jsonl").write_text(
        '{"version": 1, "corpus": "/c", "audio": "/c/a.wav", "stamp": [], "annotation": {"tiers": [{"name": "words", '
        f'"labels": [{label % "a"}], "start": 0.0, "end": 1.0, "is_points": false}}], "start": 0.0, "end": 1.0, '
        '"checked": false}}\n{"checked": false, "first_tier": 0, "tier_count": 0, "tiers": [], "splices": [{"tier": 0, '
        f'"first": 0, "count": 1, "labels": [{label % "b"}]}}]}}\n'
    )
    (work,) = abandoned_work()
    assert work.annotation == Annotation.of([tier("words", [0, 1], "b")])
