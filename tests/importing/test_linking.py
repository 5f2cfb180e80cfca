"""Every student here is invented."""

from hypothesis import given
from hypothesis import strategies as st

from engine.importing.choices import Choices
from engine.importing.linking import link
from engine.roster import Roster


def linked(incoming, known):
    links = link(Roster.from_rows(incoming), Roster.from_rows(known))
    return links.matches.tolist(), links.proposals, [conflict.message.code for conflict in links.conflicts]


def test_the_code_comes_before_another_id_and_that_before_email():
    known = [{"student_id": "A1"}, {"id:national": "21.345.678-K"}, {"email": "ana@example.org"}]
    incoming = [
        {"student_id": "a1", "id:national": "21345678k"},
        {"id:national": "21345678-K", "email": "ana@example.org"},
        {"email": "ana@example.org"},
    ]
    assert linked(incoming, known) == ([0, 1, 2], {}, ["link_ids_disagree"] * 2)


def test_a_name_alone_is_only_proposed():
    assert linked([{"name": "PEÑA, José"}], [{"student_id": "A1", "name": "Jose Peña"}]) == ([-1], {0: 0}, [])


def test_two_codes_are_two_students_whatever_else_they_share():
    known = [{"student_id": "A1", "name": "Ana Soto", "email": "family@example.org"}]
    assert linked([{**known[0], "student_id": "A2"}], known) == ([-1], {}, [])


def test_an_id_with_another_childs_name_is_not_matched():
    known = [{"student_id": "A1", "name": "Ana María Soto Paz"}]
    assert linked([{"student_id": "A1", "name": "Luis Soto Paz"}], known) == ([-1], {}, ["link_id_taken"])
    assert linked([{"student_id": "A1", "name": "Soto, Ana M."}], known) == ([0], {}, [])


def test_an_id_that_lost_its_zeros_is_found_when_the_name_agrees():
    known = [{"student_id": "0017", "name": "Ana Soto"}]
    assert linked([{"student_id": "17", "name": "Ana Soto"}], known) == ([0], {}, [])
    assert linked([{"student_id": "17"}], known) == ([-1], {0: 0}, [])
    assert linked([{"student_id": "17", "name": "Luis Vera"}], known) == ([-1], {}, [])


def test_namesakes_are_told_apart_by_group_or_not_at_all():
    known = [{"name": "Ana Soto", "group": "8A"}, {"name": "Ana Soto", "group": "8B"}]
    assert linked(known[::-1], known) == ([-1, -1], {0: 1, 1: 0}, [])
    assert linked([{"name": "Ana Soto", "group": "9A"}], known) == ([-1], {}, ["link_namesakes"])


STUDENT = st.fixed_dictionaries(
    {"name": st.sampled_from(["Ana Soto", "Luis Vera", "王小明"]), "group": st.sampled_from(["8A", "8B", None])}
)


@given(st.lists(st.tuples(STUDENT, st.booleans()), min_size=1, max_size=12))
def test_importing_the_same_list_again_finds_everyone_once(students):
    rows = [{**one, "student_id": f"S{at}" if coded else None} for at, (one, coded) in enumerate(students)]
    links = link(Roster.from_rows(rows), Roster.from_rows(rows))
    assert links.accepting(links.proposals).tolist() == list(range(len(rows)))


def test_files_are_joined_with_the_newest_value_and_nothing_hidden(imported):
    marks = "Matrícula,RUT,Nombre,Promedio\nA1,1.111-1,Ana Soto,9\nA2,2.222-2,Luis Vera,5\nA3,3.333-3,Eva Paz,7"
    attendance = "RUT,Asistencia,Promedio\n2222-2,70,4\n1111-1,95,"
    result = imported(marks, attendance)
    assert result["student_id"] == ["A1", "A2", "A3"]
    assert (result["average"], result["attendance"]) == ([9, 4, 7], [95, 70, None])
    assert result.codes == ["row_unmatched", "value_replaced"]


def test_a_match_by_name_waits_for_the_user(imported):
    files = "ID,Name,Average\nA1,Ana Soto,9", "Name,Attendance\nSOTO ANA,95"
    result = imported(*files)
    (question,) = result.reading.questions
    assert (result["attendance"], result.codes) == ([None, 95], ["row_name_match"])
    accepted = imported(*files, choices=Choices(name_matches={question.subject: True}))
    assert (accepted["name"], accepted["average"], accepted["attendance"]) == (["Ana Soto"], [9], [95])


def test_two_children_with_one_name_stay_two(imported):
    result = imported("Name,Average\nAna Soto,9\nAna Soto,4")
    assert (result["average"], result.codes) == ([9, 4], ["row_namesake"])


def test_a_roll_names_the_students_of_every_term(imported):
    result = imported("ID,Term,Average\nA1,1,9\nA1,2,6", "ID,Name,Attendance\nA1,Ana Soto,95")
    assert (result["name"], result["attendance"]) == (["Ana Soto"] * 2, [None, 95])
