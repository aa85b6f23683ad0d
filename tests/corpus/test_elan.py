"""An EAF is edited and saved as an EAF. It loses nothing, keeps ELAN's rules, and refuses what it cannot hold."""

import shutil
from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest

import workbench
from tests.elan_files import RICH, canonical, lawful, transcribed_in_elan
from tests.helpers import DEMO, spoken, tier, write_noise
from workbench import Annotation, Corpus, Progress, WorkbenchError, convert, read_annotation, write_annotation
from workbench.annotation import edits
from workbench.annotation.label import Label, Source
from workbench.annotation.model import Tier
from workbench.corpus.journal import abandoned_work
from workbench.corpus.workspace import Workspace
from workbench.formats.audio import AudioFile


@pytest.fixture
def eaf(tmp_path):
    (path := write_noise(tmp_path / "in/a.wav", 4).with_suffix(".eaf")).write_text(RICH)
    return path


def opened(eaf):
    workspace = Workspace(Corpus(eaf.parent))
    return workspace.document(workspace.corpus.catalogue.recordings[0])


def change(document, name, edit):
    own = document.annotation[name]
    document.edit(document.annotation.with_tier(document.annotation.index_of(own), edit(own)), "editing")


def retype(document, name, time, text):
    change(document, name, lambda own: edits.set_text(own, own.index_at(time), text))


def relabel(document, name, *labels):
    new = [Label(*label, Source.PERSON) for label in labels]
    change(document, name, lambda own: own.with_labels(Tier.spanning(name, new, own.start, own.end).labels))


def move(document, names, time, to):
    tiers = [document.annotation[name] for name in names]
    boundaries = [(document.annotation.index_of(own), own.boundary_at(time)) for own in tiers]
    document.edit(edits.move_boundaries(document.annotation, boundaries, to), "moving")


def in_elan(eaf, old, new):
    assert old in eaf.read_text()
    eaf.write_text(eaf.read_text().replace(old, new))


def item(eaf, identifier):
    return lawful(eaf).find(f".//*[@ANNOTATION_ID='{identifier}']")


def test_times_are_those_of_the_recordings_own_link_and_the_participant_speaks(eaf):
    annotation = read_annotation(eaf)
    assert spoken(annotation["tx"]) == [(0.5, 1.5, "the cats"), (2, 3, "they sleep")]
    assert annotation["tx"].speaker == annotation["words"].speaker == "Ana"
    opened(eaf).save()
    eaf.unlink()
    assert opened(eaf).annotation["tx"].speaker == "Ana"


def test_converting_or_saving_without_edits_changes_nothing(eaf):
    before = canonical(eaf)
    convert(eaf, copy := eaf.with_name("copy.eaf"))
    opened(eaf).save_to_elan()
    assert canonical(copy) == canonical(eaf) == before


def test_a_copy_in_another_folder_still_links_to_the_recording(eaf, tmp_path):
    convert(eaf, copy := tmp_path / "out/a.eaf")
    assert canonical(copy) == canonical(eaf).replace("./a.wav", "../in/a.wav")


def test_real_files_lose_nothing(data, tmp_path):
    paths = sorted(data.glob("formats/*/*.eaf"))
    assert len(paths) > 5
    for path in paths:
        assert canonical(convert(path, tmp_path / path.name)[0]) == canonical(path), path


def test_retyping_changes_only_the_text_and_its_vocabulary_entry(eaf):
    before, document = canonical(eaf), opened(eaf)
    retype(document, "gloss", 1.4, "GEN")
    assert document.save_to_elan() == eaf
    assert canonical(eaf) == before.replace('REF="cv-PL"><ANNOTATION_VALUE>PL', 'REF="cv-GEN"><ANNOTATION_VALUE>GEN')
    assert not document.is_modified
    assert not eaf.with_suffix(".TextGrid").exists()
    (version,) = document.corpus.labels.versions(document.recording)
    assert version.path.read_text() == RICH


def test_children_follow_a_parent_that_moves(eaf):
    move(document := opened(eaf), ["tx"], 1.5, 1.8)
    document.save_to_elan()
    assert item(eaf, "a9").get("ANNOTATION_REF") == "a1"
    assert 'TIME_VALUE="1400"' in eaf.read_text()
    assert spoken(document.annotation["words"]) == [(0.5, 1, "the"), (1, 1.8, "cats")]
    assert spoken(read_annotation(eaf)["gloss"]) == [(1.4, 1.8, "PL")]
    assert any("“gloss”, “translation”" in notice for notice in document.notices)


def test_a_split_morpheme_and_a_renamed_tier_keep_their_children(eaf):
    relabel(document := opened(eaf), "morphs", (1, 1.1, "c"), (1.1, 1.25, "at"), (1.25, 1.5, "s"))
    change(document, "tx", lambda own: replace(own, name="said"))
    document.save_to_elan()
    assert item(eaf, "a8").get("ANNOTATION_REF") == "a7"
    assert [label.text for label in read_annotation(eaf)["morphs"].labelled] == ["c", "at", "s"]
    assert lawful(eaf).find("TIER[@TIER_ID='said']").get("ANNOTATOR") == "B"


REFUSED = {
    "reaches outside its parent": lambda document: move(document, ["notes"], 0.6, 0.45),
    "cannot have times of its own": lambda document: move(document, ["morphs", "gloss"], 1.25, 1.4),
    "has no annotation on its parent tier": lambda document: relabel(document, "tx", (0.5, 1.5, "the cats")),
    "would be a second label": lambda document: relabel(document, "tx", (0.5, 3, "the cats they sleep")),
    "time line starts at 0.4 s": lambda document: move(document, ["tx"], 0.5, 0.3),
    "a link in ELAN refers to it": lambda document: relabel(document, "notes"),
    "without its parent tier": lambda document: document.edit(document.annotation.spliced(0, 1, []), "deleting"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_elan_cannot_hold_is_refused_and_nothing_is_lost(eaf, cause):
    REFUSED[cause](document := opened(eaf))
    edited = document.annotation
    with pytest.raises(WorkbenchError, match=cause):
        document.save_to_elan()
    assert (eaf.read_text(), document.annotation, document.is_modified) == (RICH, edited, True)


@pytest.mark.parametrize("has_textgrid", [False, True])
def test_edits_made_in_elan_meanwhile_are_kept(eaf, has_textgrid):
    retype(document := opened(eaf), "notes", 0.7, "breath")
    if has_textgrid:
        document.save()
    in_elan(eaf, ">duermen<", ">roncan<")
    document.save_to_elan()
    for annotation in (read_annotation(eaf), opened(eaf).annotation):
        assert (annotation["notes"].text_at(0.7), annotation["translation"].text_at(2.5)) == ("breath", "roncan")
        assert len(annotation.tiers) == 6


def test_a_tier_edited_in_both_places_is_not_saved_until_the_user_has_chosen(eaf):
    retype(document := opened(eaf), "translation", 1, "gatos")
    in_elan(eaf, ">duermen<", ">roncan<")
    for _ in range(2):
        with pytest.raises(WorkbenchError, match="both in ELAN and here"):
            document.save_to_elan()
    assert document.annotation["translation (.eaf)"].text_at(2.5) == "roncan"
    retype(document, "translation", 2.5, "roncan")
    document.edit(document.annotation.spliced(6, 1, []), "deleting")
    document.save_to_elan()
    assert [label.text for label in read_annotation(eaf)["translation"].labelled] == ["gatos", "roncan"]


def test_recovered_edits_do_not_overwrite_later_ones_from_elan(eaf):
    workspace = Workspace(Corpus(eaf.parent))
    retype(workspace.document(workspace.corpus.catalogue.recordings[0]), "notes", 0.7, "breath")
    workspace._journal._lock.release()  # This is what a crash does.
    in_elan(eaf, ">duermen<", ">roncan<")
    with pytest.raises(WorkbenchError, match="both in ELAN and here"):
        Workspace(Corpus(eaf.parent)).recover(*abandoned_work()).save_to_elan()
    assert ">roncan<" in eaf.read_text()


def test_converting_a_textgrid_onto_its_eaf_takes_its_edits_and_then_elans(eaf):
    retype(document := opened(eaf), "notes", 0.7, "breath")
    convert(document.save(), eaf)
    assert item(eaf, "a11").findtext("*") == "breath"
    in_elan(eaf, ">breath<", ">whisper<")
    assert opened(eaf).annotation["notes"].text_at(0.7) == "whisper"


def test_another_file_adds_its_tiers_to_an_eaf_and_replaces_none(eaf, tmp_path):
    tones = Tier("tones", [Label(0.75, 0.75, "H*", Source.PERSON)], 0, 4, is_points=True)
    write_annotation(Annotation.of([tones]), tmp_path / "tones.TextGrid")
    convert(tmp_path / "tones.TextGrid", eaf)
    assert (len(lawful(eaf).findall("TIER")), spoken(read_annotation(eaf)["tones"])) == (7, [(0.75, 0.75, "H*")])
    write_annotation(Annotation.of([tier("notes", [0.6, 0.8], ["other"])]), tmp_path / "notes.TextGrid")
    with pytest.raises(WorkbenchError, match="has a different tier “notes”"):
        convert(tmp_path / "notes.TextGrid", eaf)


def test_python_edits_an_eaf_in_place(eaf):
    annotation = read_annotation(eaf)
    write_annotation(annotation.with_tier(0, edits.set_text(annotation["tx"], 1, "two cats")), eaf)
    assert item(eaf, "a1").findtext("*") == "two cats"


def test_random_edits_are_saved_within_elans_rules_or_refused(eaf):
    random, saved = Random(1), 0
    for _ in range(60):
        document = opened(eaf)
        own, time = random.choice(document.annotation.tiers), round(random.uniform(0.45, 3.5), 3)
        action, index = random.choice(["type", "move", "split"]), own.index_at(time)
        label = own.labels[index]
        if action == "type":
            retype(document, own.name, time, "x")
        elif action == "move" and index:
            names = [each.name for each in document.annotation.tiers if each.boundary_at(label.start)]
            move(document, names, label.start, label.start + 0.01)
        elif label.start < time:
            halves = [label._replace(end=time), label._replace(start=time, text="y")]
            change(document, own.name, lambda own, index=index, halves=halves: own.spliced(index, 1, halves))
        typed = [[label.text for label in each.labelled] for each in document.annotation.tiers]
        with suppress(WorkbenchError):
            document.save_to_elan()
            saved += 1
            assert [[label.text for label in each.labelled] for each in read_annotation(eaf).tiers] == typed
        lawful(eaf)
    assert saved > 20


@pytest.mark.parametrize("way", ["setting", "output folder"])
def test_aligned_words_and_phones_become_children_and_stay_the_models(tmp_path, monkeypatch, way):
    (folder := tmp_path / "in").mkdir()
    audio = shutil.copyfile(DEMO / "rms/sentence-1.flac", folder / "a.flac")
    (eaf := folder / "a.eaf").write_text(transcribed_in_elan(AudioFile(audio).duration))
    if way == "setting":
        (folder / "workbench.toml").write_text("version = 1\nsave_to_elan = true\n")
        workbench.align(folder, out=folder, progress=Progress())
    else:
        workbench.align(folder, out=tmp_path / "out", progress=Progress())
        convert(tmp_path / "out/a.TextGrid", eaf)
    assert [
        [each.get(key) for key in ("TIER_ID", "PARENT_REF", "PARTICIPANT")] for each in lawful(eaf).iter("TIER")
    ] == [
        ["tx", None, "A. B."],
        ["words", "tx", None],
        ["A. B. - words", "tx", "A. B."],
        ["A. B. - phones", "A. B. - words", "A. B."],
    ]
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path / "another-computer"))
    document = opened(eaf)
    retype(document, "A. B. - words", document.annotation["A. B. - words"].labelled[1].middle, "fudge")
    document.save_to_elan()
    (folder / "workbench.toml").write_text("version = 1\nsave_to_elan = true\n")
    workbench.align(folder, out=folder, progress=(progress := Progress()))
    *_, words, phones = read_annotation(eaf).tiers
    assert [label.text for own in (words, phones) for label in own.labelled if label.source == "person"] == ["fudge"]
    assert lawful(eaf).findall("TIER")
    assert (progress.problems, list(folder.glob("*.TextGrid"))) == ([], [])
