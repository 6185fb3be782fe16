"""`deal`, `audit` and `roads`: options that do nothing say so, and a file's text stays text."""

import re

import pytest

import puntobanco as pb


@pytest.mark.parametrize(
    "line, ignored",
    [
        ("roads BPB --decks 99 --encoding big5 --winners 1=B", ["--decks", "--encoding"]),
        ("roads shoe.csv --rules macau --numbered", ["--rules", "numbered"]),
        ("roads --seed 1 --decks 6 --tie-pays 9", ["--tie-pays"]),
        ("deal --shoes 1 --out coups.csv --variant ez --decks 6", ["--variant"]),
        ("deal --shoes 1 --out coups.parquet --variant ez", []),
        ("audit shoe.csv --decks 6 --cut-card 20", ["--cut-card"]),
    ],
)
def test_an_ignored_option_warns_and_the_command_runs(command, tmp_path, line, ignored):
    (tmp_path / "shoe.csv").write_text("shoe,winner\n1,B\n1,P\n")
    done = command(*line.split())
    assert re.findall(r"warning: (\S+) is ignored", done.stderr) == ignored
    assert done.stdout


def test_text_from_a_file_stays_text(tmp_path):
    wipe, path = "\x1b[2J", tmp_path / "shoes.csv"
    rows = [f"Table {wipe}", f"shoe,winner,player cards,banker cards,x{wipe}", f"a{wipe},B,K 9,K 2,", "2,P,K 9,K 2,"]
    path.write_text("\n".join(rows))
    records = pb.read(path)
    found = pb.audit(records)
    (violation,) = found.violations
    assert violation.shoe == f"a{wipe}"
    assert str(violation).startswith(r"shoe a\x1b[2J, coup 1")
    path.write_text("\n".join([*rows, rows[2]]))
    with pytest.raises(ValueError, match="appears again") as refusal:
        pb.read(path)
    for text in (*records.notes, repr(records), repr(violation), str(found), repr(found), str(refusal.value)):
        assert "\x1b" not in text


def test_a_refusal_names_the_option_that_settles_it(command, tmp_path):
    (tmp_path / "shoes.csv").write_text("shoe\twinner\n1\tB\n1\tvoid\n1\tP\n")
    assert "--skip-other-rows skips" in command("roads", "shoes.csv", status=2).stderr
    done = command("roads", "shoes.csv", "--skip-other-rows", "--separator", r"\t")
    assert done.stdout == f"{pb.roads('BP')}\n"
    assert "line 3 is skipped" in done.stderr
