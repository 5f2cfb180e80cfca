import datetime
import shutil

from pypdfium2 import PdfDocument
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QTableView

from engine.core.questionnaire import QUESTIONS, TALK
from engine.store.place import data_folder
from tests.gui.user import PASSPHRASE

HEADER = "Student ID,Name,Class,Maths,Science,Attendance %\n"
FIRST = (
    HEADER
    + "1,Ana Paz,8A,9.5,9,98\n2,Leo Sol,8A,5,4,70\n3,Eva Mar,8B,8,8,96\n4,Teo Gil,8B,4,5,80\n5,Noa Río,8B,8,9,97\n"
)
SECOND = (
    HEADER + "1,Ana Paz,8A,9,9,99\n2,Leo Sol,8A,9,4,72\n3,Eva Mar,8B,5,5,85\n4,Teo Gil,8B,4,4,60\n5,Noa Río,8B,8,9,97\n"
)


def import_term(user, path, content, number):
    user.choose_list(path, content)
    user.number("School year starting in", 2026)
    user.number("Term", number)
    user.click("Import these students")


def saved_pdf(user, path):
    user.file = path
    user.click("Save as PDF…")
    return " ".join(" ".join(page.get_textpage().get_text_range().split()) for page in PdfDocument(path))


def open_student(user, name):
    user.click("Students")
    user.press(Qt.Key.Key_Return, user.type("Search by name or ID", name))


def answer_at_station(student, name, code, talk=False):
    student.click("I understand, and I agree to answer")
    student.click("Start")
    student.type("Your full name", name)
    student.press(Qt.Key.Key_Return, student.type("Your student ID", code))
    student.type(QUESTIONS["study_hours"].text, "2")
    student.click("Next")
    student.type(QUESTIONS["sleep_hours"].text, "4")
    student.click("Too much")
    if talk:
        student.click(TALK)
    for _screen in range(4):
        student.click("Next")
    student.click("Finish")
    student.click("Next student")


def everything(school):
    terms = school.terms()
    files = [school.student_file(row.student, term) for term in terms for row in school.rows(term)]
    handed_out = [each for each in school.privacy.read_log() if each.action in ("printed", "saved", "erased")]
    return school.settings, terms, files, school.batches(), handed_out, school.staff


def test_a_whole_year_loses_nothing(open_rumbo, tmp_path, monkeypatch):
    stick, logo = tmp_path / "stick", QImage(60, 30, QImage.Format.Format_RGB32)
    stick.mkdir()
    logo.fill(0x336699)
    logo.save(str(tmp_path / "logo.jpg"))
    user = open_rumbo()
    user.set_up_school()
    user.click("Settings")
    user.file = tmp_path / "logo.jpg"
    user.click("Choose a logo…")
    import_term(user, tmp_path / "first.csv", FIRST, 1)

    # A morning's survey, on a computer that has no workspace.
    user.click("Questionnaire")
    user.file = stick
    user.menu("Stations", "Prepare a folder for stations…")
    user.click("Close")
    school_home = data_folder()
    monkeypatch.setenv("RUMBO_HOME", str(tmp_path / "station"))
    student = open_rumbo()
    student.file = stick
    student.click("Run a questionnaire station…")
    answer_at_station(student, "ana paz", "1", talk=True)
    answer_at_station(student, "Leo Sol", "3")  # a classmate's ID, by mistake
    assert not any(word in path.read_bytes().lower() for path in stick.iterdir() for word in (b"ana paz", b"leo sol"))
    monkeypatch.setenv("RUMBO_HOME", str(school_home))
    user.take_the_mouse()
    user.menu("Stations", "Collect answers…")
    assert "New sheets: 1" in user.sees()
    user.pick("Leo Sol · 3", "Leo Sol")
    user.click("Confirm")
    before = everything(user.session.school)
    user.menu("Stations", "Collect answers…")
    assert "New sheets: 0. Collected before: 2" in user.sees()
    user.click("Close")
    assert everything(user.session.school) == before
    user.click("Not yet answered")
    assert [row[0] for row in user.rows("Students")] == ["Eva Mar", "Noa Río", "Teo Gil"]

    user.click("Follow-up")
    assert [(row[0], row[2]) for row in user.rows("See this week")][:2] == [
        ("Ana Paz", "Asked to talk"),
        ("Leo Sol", "Newly at high risk"),
    ]
    user.click("Mark as seen…")
    user.click("Add")
    for action in ("Maths club on Tuesdays", "Home visit"):
        user.click_cell("See this week", int(action == "Home visit"))
        user.click("Plan…")
        user.type("Action", action)
        user.type("Words for the family", action + " to stop a dropout")
        user.click("Add")
        assert "never says" in user.sees()
        user.type("Words for the family", action)
        user.click("Add")
    open_student(user, "leo")
    user.tab("Plans and notes")
    user.click("New note…")
    user.type("Note", "Parents are separating", QPlainTextEdit)
    user.click("Restricted: keep it out of reports and exports")
    user.click("Add")
    assert "separating" not in user.sees()

    import_term(user, tmp_path / "second.csv", SECOND, 2)
    user.click("Follow-up")
    assert {row[0]: row[2] for row in user.rows("See this week")}["Eva Mar"] == "Got worse · Newly at high risk"
    user.pick("Term in view", "2026-2027, term 1")
    open_student(user, "leo")
    user.menu("More", "Report for the family…")
    user.click("Preview")
    family = saved_pdf(user, tmp_path / "family.pdf").lower()
    assert all(words in family for words in ("leo sol", "invented school", "maths club on tuesdays", "70"))
    assert not any(word in family for word in ("risk", "score", "class", "dropout", "stress", "sleep", "separating"))
    user.pick("Term in view", "2026-2027, term 2")
    user.click("Report…")
    staff = saved_pdf(user, tmp_path / "staff.pdf")
    assert all(words in staff for words in ("Maths club on Tuesdays", "Score by term"))
    assert "separating" not in staff
    assert all(
        any(item.type == 3 for item in PdfDocument(tmp_path / name)[0].get_objects())
        for name in ("staff.pdf", "family.pdf")
    )
    user.menu("More", "Report with restricted notes…")
    assert "separating" in saved_pdf(user, tmp_path / "restricted.pdf")

    user.click("Year end")
    user.click("Roll over…")
    assert "5 students have no outcome" in user.sees()
    user.click("Close")
    for name in ("teo", "noa"):
        user.type("Search by name or ID", name)
        user.click("Left")
    user.click("All the rest stayed")
    user.tab("Caught and missed")
    assert user.rows("Who left") == [["Noa Río", "8B", "Missed", "No"], ["Teo Gil", "8B", "Caught", "Yes"]]
    before = everything(user.session.school)
    for attempt in ("undone", "kept"):
        user.click("Year end")
        user.click("Roll over…")
        table = user.find(QTableView, "Students who stay")
        table.setCurrentIndex(table.model().index(1, 0))
        user.press(Qt.Key.Key_Space, table)
        user.click("Roll over")
        user.type("Search by name or ID", "")
        assert sorted((row[0], row[2]) for row in user.rows("Students")) == [
            ("Ana Paz", "9A"),
            ("Eva Mar", "9B"),
            ("Leo Sol", "8A"),
        ]
        if attempt == "undone":
            user.click("Import")
            user.click("Undo…")
            user.click("Undo")
            assert everything(user.session.school) == before
    user.click("Follow-up")
    user.tab("Open plans")
    assert [row[0] for row in user.rows("Open plans")] == ["Leo Sol"]

    user.click("Settings")
    user.tab("Log")
    exported = [row[1:] for row in user.rows("Log") if row[2] == "Exported"]
    assert exported[0] == ["Counsellor", "Exported", "Student report with restricted notes", "Leo Sol"]
    user.tab("Backups and safety")
    user.file = stick
    user.click("Choose a second place…")
    before = everything(user.session.school)
    user.window.close()
    shutil.rmtree(school_home)

    monkeypatch.setenv("RUMBO_HOME", str(tmp_path / "new computer"))
    user = open_rumbo()
    user.file = max(stick.glob("*.rumbo-backup"))
    assert b"Leo Sol" not in user.file.read_bytes()
    user.click("Restore a backup…")
    user.press(Qt.Key.Key_Return, user.type("Passphrase", PASSPHRASE))
    assert everything(user.session.school) == before


def test_paper_sheets_are_typed_in_by_keyboard_and_old_answers_keep_their_wording(user, tmp_path):
    import_term(user, tmp_path / "first.csv", FIRST, 1)
    plans_week = QUESTIONS["plans_week"].text
    user.click("Settings")
    user.tab("Questions")
    user.click("Ask: " + QUESTIONS["study_hours"].text)
    user.type(plans_week, "I plan my homework.")
    user.click("Add a question…")
    user.type("Statement", "I eat {breakfast}.")
    user.click("Add")
    user.click("Questionnaire")
    user.menu("On paper", "Blank questionnaire…")
    user.click("Preview")
    paper = saved_pdf(user, tmp_path / "blank.pdf")
    assert ["I plan my homework" in paper, "I eat {breakfast}" in paper, "hours do you study" in paper] == [
        True,
        True,
        False,
    ]

    user.click("I am typing in paper sheets")
    user.press(Qt.Key.Key_Return, user.type("Search by name or ID", "3"))
    user.press(Qt.Key.Key_Return)
    for question in list(QUESTIONS.values())[1:]:
        user.press("4" if question.options else Qt.Key.Key_Return)
    user.press("2")
    user.press(Qt.Key.Key_Return)
    assert user.front.focusWidget() is user.find(QLineEdit, "Search by name or ID")
    assert [row[0] for row in user.rows("Students") if row[3]] == ["Eva Mar"]

    user.click("Settings")
    user.type(plans_week, "I use a diary.")
    open_student(user, "eva")
    user.tab("Answers")
    assert all(pair in user.sees() for pair in ("I plan my homework.\nOften", "I eat {breakfast}.\nRarely"))


def test_an_idle_window_locks_and_the_passphrase_can_be_changed(user, tmp_path):
    import_term(user, tmp_path / "first.csv", FIRST, 1)
    user.click("Settings")
    user.tab("Backups and safety")
    user.click("Change the passphrase…")
    user.type("Current passphrase", PASSPHRASE)
    for field in ("New passphrase", "Passphrase again"):
        user.type(field, "a fresh phrase")
    user.click("Change")
    open_student(user, "leo")
    user.click("Report…")
    watch = user.window.stage.content.watch
    watch.lock_if_idle()
    assert user.front is not user.window
    watch.last_active -= datetime.timedelta(minutes=10).total_seconds()
    watch.lock_if_idle()
    assert user.front is user.window
    assert "Leo" not in user.sees()
    user.unlock("a fresh phrase")
    assert len(user.rows("Students")) == 5


def test_a_students_record_is_exported_and_erased(user, tmp_path):
    import_term(user, tmp_path / "first.csv", FIRST, 1)
    import_term(user, tmp_path / "second.csv", SECOND, 2)
    school = user.session.school
    school.follow_up.add_note(2, user.session.term, "A secret", datetime.date.today(), met=True, restricted=True)
    school.privacy.back_up()
    open_student(user, "leo")
    user.menu("More", "Export the whole record…")
    user.click("Preview")
    record = saved_pdf(user, tmp_path / "record.pdf")
    assert ["2026-2027, term 1" in record, "2026-2027, term 2" in record, "A secret" in record, "Ana" in record] == [
        True,
        True,
        False,
        False,
    ]
    user.menu("More", "Erase this student…")
    user.click("Also replace all backups with a new one")
    user.click("Erase")
    assert user.rows("Students") == []
    (backup,) = (data_folder() / "backups").iterdir()
    for each in (school, type(school).restore(backup, tmp_path / "restored", PASSPHRASE)):
        with each.workspace.reading() as db:
            tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
            content = str([db.execute(f"SELECT * FROM {table}").fetchall() for table in tables])
        assert ["Ana Paz" in content, "Leo" in content, "A secret" in content] == [True, False, False]
