"""A refusal or a note keeps the arguments that it suggests as data, which the command writes as options."""

import json
import pickle

import pytest

import puntobanco as pb

ENDED_BY_E = "B,P,T,B,P,P,B,E\nP,P,B,T,B,B,P,E\n"
DOUBTFUL_STAKE = "winner,bet,amount\nB,banker,1.500\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "shoes.csv").write_text(content, "utf-8")
        return tmp_path / "shoes.csv"

    return save


def test_a_refusal_has_its_cause_and_its_remedy_apart(saved):
    path = saved("shoe,winner\n1,B\n1,void\n")
    with pytest.raises(pb.Error) as refusal:
        pb.read(path)
    assert isinstance(refusal.value, ValueError)
    assert refusal.value.cause == f"{path}, line 3: 'void' is not a winner"
    assert refusal.value.remedy == (
        "If it is a winner's code, say which winner, as in "
        'winners={"void": "B"}. '
        "If the row is not a coup, skip_other_rows=True skips such rows and lists them"
    )


@pytest.mark.parametrize(
    "name, value",
    [
        ("sheet", "May"),
        ("columns", {"winner": "Res."}),
        ("columns", 7),
        ("winners", {"1": "X"}),
        ("encoding", "klingon"),
        ("separator", ";;"),
    ],
)
def test_a_refusal_names_the_argument_at_fault(saved, name, value):
    with pytest.raises(pb.Error) as refusal:
        pb.read(saved("shoe,winner\n1,B\n"), **{name: value})
    assert refusal.value.argument == name


def test_a_folder_is_refused_both_as_a_file_and_as_a_value(tmp_path):
    with pytest.raises(pb.Error, match="it is a folder") as refusal:
        pb.read(tmp_path)
    assert isinstance(refusal.value, OSError)
    assert isinstance(refusal.value, ValueError)


def test_the_command_writes_a_note_with_options(command, saved):
    assert pb.read(saved(ENDED_BY_E)).notes[0].endswith('say winners={"E": "T"}')
    assert "say --winners 'E=T'" in command("roads", "shoes.csv", "--shoe", 1).stderr
    assert json.loads(command("audit", "shoes.csv", "--json").stdout)["notes"][0].endswith("say --winners 'E=T'")


def test_the_command_writes_a_kept_refusal_with_options(command, saved):
    saved(DOUBTFUL_STAKE)
    assert "--decimal '.' gives the first" in command("review", "shoes.csv", status=2).stderr


def test_a_file_that_spells_an_argument_is_quoted_as_it_is(command, saved):
    saved("Exported with numbered=True\nshoe,winner\n1,B\n")
    assert "'Exported with numbered=True'" in command("roads", "shoes.csv").stderr


@pytest.mark.parametrize("cell", ["void", "columns=", "data frame"])
def test_the_last_resort_does_not_depend_on_the_words_of_the_file(saved, cell):
    with pytest.raises(pb.Error, match="If the JSON's structure is the cause"):
        pb.read(saved(json.dumps([{"winner": "B"}, {"winner": "P"}, {"winner": cell}])))


@pytest.mark.parametrize("content", [ENDED_BY_E, DOUBTFUL_STAKE, "winner,Player,Tie\nP,10,25\n"])
def test_hints_survive_a_pickle_that_names_no_private_module(saved, content):
    records = pb.read(saved(content))
    pickled = pickle.dumps(records)
    assert b"puntobanco._" not in pickled
    copy = pickle.loads(pickled)
    assert copy.notes == records.notes
    assert {type(note) for note in copy.notes} == {str}
    refusals = []
    for one in (records, copy):
        with pytest.raises(pb.Error) as refusal:
            pb.review(one)
        refusals.append(str(refusal.value))
    assert refusals[0] == refusals[1]


def test_a_control_character_in_a_hint_is_escaped(saved):
    with pytest.raises(pb.Error, match="winners=") as refusal:
        pb.read(saved("shoe,winner\n1,B\n1,x\u202ey\n"), encoding="utf-8")
    assert "\u202e" not in str(refusal.value)


def test_ascii_with_an_escape_character_draws_no_note_on_its_encoding(saved):
    records = pb.read(saved("Table \x1b[2J\nshoe,winner\n1,B\n"))
    assert records.encoding == "utf-8"
    assert records.notes == [r"line 1 is skipped as a title: 'Table \x1b[2J'"]
