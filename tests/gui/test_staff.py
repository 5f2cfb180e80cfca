import shutil
import time
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QDialog, QMenu, QPlainTextEdit, QTabBar

from engine.core.questionnaire import QUESTIONS
from engine.school.entrance import data_folder, workspace_folder
from tests.gui.faults import full, unplugged
from tests.gui.user import PASSPHRASE
from tests.school.bringing import who_answered
from tests.school.staffed import ANA, LUIS, TERM, add, new_school, passphrase, write_note
from tests.school.test_collecting import fill_in

ENTER = Qt.Key.Key_Return


@pytest.fixture
def school():
    return new_school(data_folder())


@pytest.fixture
def head(school, open_rumbo):
    user = open_rumbo()
    user.unlock(passphrase("Head"))
    return user


def type_twice(user, text):
    for field in ("New passphrase", "Passphrase again"):
        user.type(field, text)


def open_luis(user):
    user.click("Students")
    user.press(ENTER, user.type("Search by name or ID", "luis"))


def test_a_tutor_is_added_chooses_a_passphrase_sees_their_group_and_is_removed(head):
    write_note(head.session.school, "In confidence", restricted=True)
    write_note(head.session.school, "For all")
    head.click("Settings")
    head.tab("Staff")
    head.click("Add a person…")
    head.type("Name", "Marta Ríos")
    type_twice(head, "for the first day")
    head.click("Tutor")
    head.click("Add")
    assert "Choose at least one group" in head.sees()
    head.click("1A")
    head.click("Add")
    assert head.rows("Staff")[1] == ["Marta Ríos", "Tutor", "1A", "No"]
    head.click("Lock")

    head.unlock("for the first day", "marta rios")
    type_twice(head, "only I know this")
    head.click("Open")
    assert sorted(row[0] for row in head.rows("Students")) == ["Eva Mar", "Luis García López"]
    open_luis(head)
    head.tab("Plans and notes")
    assert ("For all" in head.sees(), "In confidence" in head.sees()) == (True, False)
    head.click("Lock")

    head.unlock(passphrase("Head"), "Head")
    head.click("Settings")
    head.tab("Log")
    head.type("Search by person or student", "rios")
    assert {row[1] for row in head.rows("Log")} == {"Marta Ríos"}
    assert ["Marta Ríos", "Read a student's page", "", "Luis García López"] in [row[1:] for row in head.rows("Log")]
    head.tab("Staff")
    head.click_cell("Staff", 1)
    head.click("Remove…")
    head.click("Remove")
    head.click("Lock")
    head.unlock("only I know this")
    assert "That is not the passphrase" in head.sees()


@pytest.mark.parametrize("role", ["Tutor", "Admin"])
def test_a_role_is_offered_nothing_that_it_would_be_refused(school, open_rumbo, role, monkeypatch):
    """Presses whatever is on each page."""
    add(school, role)
    school.follow_up.add_note(LUIS, TERM, "Seen", school.cases(TERM, [LUIS])[0].result.date, met=True, restricted=False)
    user, seen = open_rumbo(), {}
    monkeypatch.setattr("engine.school.accounts.Accounts.passphrase_is_temporary", lambda _self: False)
    monkeypatch.setattr("gui.widgets.preview.preview", lambda host, _title, make, *_, **__: host.tasks.run("", make))
    user.unlock(passphrase(role), role)
    user.file = ""
    side_bar = [name for name, entry in user.window.stage.content._buttons.items() if entry.isVisible()]
    assert ("import" in side_bar, "questionnaire" in side_bar, "models" in side_bar) == (role == "Admin", False, False)
    pages = [(name, None) for name in side_bar if name not in ("help", "import")] + [("student", (LUIS, [LUIS]))]
    for page in pages:
        user.session.go(*page)
        for at in range(max((bar.count() for bar in user.visible(QTabBar)[:1]), default=1)):
            for name in offered(user, page, at):
                if press := offered(user, page, at).get(name):
                    user.window.toast.hide()
                    press()
                    seen[page[0], name] = user.sees()
                    for dialog in user.window.findChildren(QDialog):
                        dialog.reject()
    assert len(seen) > 10
    assert [pressed for pressed, text in seen.items() if "Only a" in text or "went wrong" in text] == []


def offered(user, page, tab):
    user.session.go(*page)
    for bar in user.visible(QTabBar)[:1]:
        bar.setCurrentIndex(tab)
    found = {}
    for button in user.visible(QAbstractButton):
        if menu := button.findChild(QMenu):
            found |= {action.text(): action.trigger for action in menu.actions()}
        elif button.property("role") != "nav" and not isinstance(button, QCheckBox):
            found[button.text()] = button.click
    return found


@pytest.mark.parametrize("disk", ["with room", "full"])
def test_a_note_being_written_outlasts_the_idle_lock(head, disk):
    open_luis(head)
    head.tab("Plans and notes")
    head.click("New note…")
    head.type("Note", "Half a thought", QPlainTextEdit)
    head.visible(QCheckBox)[0].setChecked(True)
    with full(data_folder() if disk == "full" else Path("nowhere")):
        watch = head.window.stage.content.watch
        watch.last_active = time.time() - 3600
        watch.lock_if_idle()
        assert "Welcome back" in head.sees()
        head.unlock(passphrase("Head"))
        assert "You have an unfinished note" in head.sees()
    head.click("Go on with it")
    head.click("Add")
    (note,) = head.session.school.student_file(LUIS, TERM).case.support.notes
    assert (note.text, note.restricted, "unfinished" in head.sees()) == ("Half a thought", True, False)


def test_answers_that_a_full_disk_refused_outlast_locking_and_hold_up_closing(head):
    head.click("Questionnaire")
    head.type("Search by name or ID", "luis")
    for name in ("Fill it in together", "I understand, and I agree to answer", "Start"):
        head.click(name)
    with full(data_folder()):
        head.type(QUESTIONS["study_hours"].text, "7")
        head.click("Stop for now")
        assert "not saved yet" in head.sees()
        head.click("Lock")
        assert not head.window.close()
        head.click("Cancel")
    head.unlock(passphrase("Head"))
    assert head.session.school.student_file(LUIS, TERM).asked == {QUESTIONS["study_hours"]: 7}


def test_a_sisters_sheet_is_asked_about_and_can_be_moved(head, tmp_path):
    head.file = tmp_path
    head.click("Questionnaire")
    head.menu("Stations", "Prepare a folder for stations…")
    head.click("Close")
    fill_in(tmp_path, "1", "?", stress=5)
    head.menu("Stations", "Collect answers…")
    head.pick("? · 1", "Luis")
    head.click("Confirm")
    head.menu("Stations", "Review collected sheets…")
    assert head.rows("Collected sheets")[0][:2] == ["? · 1", "Luis García López · 1"]
    head.click("Move or take back…")
    head.pick("Whose sheet is it?", "Ana")
    head.click("Confirm")
    head.click("Close")
    assert who_answered(head.session.school, TERM) == {ANA}


def test_an_erasure_is_shown_until_the_stick_is_back(head, tmp_path):
    (stick := tmp_path / "stick").mkdir()
    head.file = stick
    head.click("Settings")
    head.tab("Backups")
    head.click("Choose a second place…")
    (old,) = stick.iterdir()
    with unplugged(stick):
        open_luis(head)
        head.menu("More", "Erase this student…")
        head.click("Also replace all backups with a new one")
        head.click("Erase")
        head.click("Lock")
        head.unlock(passphrase("Head"))
        assert f"An erased student is still in {stick}" in head.sees()
    head.click("Try again")
    assert ("erased student" in head.sees(), old.exists(), len(list(stick.iterdir()))) == (False, False, 1)


def test_a_school_that_shared_a_passphrase_names_its_account_once_and_replaces_a_lost_key(open_rumbo):
    shutil.copytree(Path(__file__).parents[1] / "formats" / "1-station" / "workspace", workspace_folder())
    user = open_rumbo()
    user.unlock("invented passphrase")
    user.type("Your name", "Rosa")
    user.click("Continue")
    user.click("Settings")
    user.tab("Staff")
    user.click("Add a person…")
    user.click("I do not have the key…")
    user.type("Your passphrase", "invented passphrase")
    user.click("I have printed it or written it down")
    user.click("Replace the old key")
    user.click("Add a person…")
    user.type("Current passphrase", "invented passphrase")
    type_twice(user, PASSPHRASE)
    user.click("Change")
    user.click("Lock")
    user.unlock()
    assert (user.session.school.staff, user.session.school.accounts.inherited()) == ("Rosa", (False, False))
