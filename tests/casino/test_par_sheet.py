"""The par sheet, and its workbook."""

import doctest
import pickle
import re
import shutil
import subprocess
import zipfile
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from scipy import stats

import puntobanco as pb

LABELS = ["=1+1", "<r>x</r>", "<b>\x1b[2J"]


def progressive(jackpot=500):
    conditions = [lambda c: (c.player_total == 9) & (c.banker_total == 9) & c.player_pair, lambda c: c.banker_pair]
    events = zip([*conditions, conditions[1]], [jackpot, 5, 2], strict=True)
    return pb.Bet.from_events("=a/b'", dict(zip(LABELS, events, strict=True)))


def sheet_of(jackpot=500):
    return pb.par_sheet([progressive(jackpot), "banker", pb.bets.dragon7() + 0.5 * pb.bets.panda8(), "banker"], "macau")


def rows(path, name):
    return {row[0]: row[1:] for row in openpyxl.load_workbook(path, data_only=True)[name].values}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    sheet_of().save(path := tmp_path_factory.mktemp("par") / "par.xlsx")
    return path


def test_the_stored_figures(saved):
    page, odds = rows(saved, "banker"), pb.exact()
    edge, sd, wins = float(odds.house_edge("banker")), odds.std("banker"), float(odds.probability("banker"))
    assert page["the banker wins"] == pytest.approx(("2292252566437888", wins, 1 / wins, 0.95, 0.95 * wins))
    assert (page["a tie"][0], page["Total"][0]) == (475627426473216, "4998398275503360")
    figures = [page[name][0] for name in ("Hit frequency", "Return to player", "House edge", "SD")]
    assert figures == pytest.approx([wins, 1 - edge, edge, sd])
    assert page[10**4][:2] == pytest.approx((1 - edge - 0.0196 * sd, 1 - edge + 0.0196 * sd), abs=1e-5)
    assert [coups for coups in page if isinstance(coups, int)] == [10**3, 10**4, 10**5, 10**6, 10**7]

    summary = rows(saved, "Summary")
    assert float(odds.house_edge(progressive(summary["=a/b'"][4]))) == pytest.approx(0, abs=1e-12)
    _, returned, edge, *_ = summary["dragon7 + 0.5 * panda8"]
    assert returned == pytest.approx(1 - edge / 1.5)
    assert summary["cut_card"][0] == 12
    assert any(pb.__version__ in str(line) for line in summary)


def test_figures_are_formulas_and_labels_are_text(saved):
    book = openpyxl.load_workbook(saved)
    assert book.sheetnames == ["Summary", "=a b", "banker", "dragon7 + 0.5 panda8", "banker (2)"]
    events = list(book["=a b"].iter_rows(min_row=6, max_row=8))
    assert [row[0].value for row in events] == [*LABELS[:2], r"<b>\x1b[2J"]
    assert {"".join(cell.data_type for cell in row) for row in events} == {"snffnf"}
    assert book["Summary"]["A6"].data_type == book["=a b"]["A1"].data_type == "s"


@pytest.mark.skipif(not shutil.which("soffice"), reason="it needs LibreOffice")
def test_a_spreadsheet_recomputes_a_changed_jackpot(saved, tmp_path):
    book = openpyxl.load_workbook(saved)  # which drops the stored values
    book["=a b"]["E6"] = 9000
    book.save(tmp_path / "changed.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    line = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", "changed.xlsx"]
    subprocess.run(line, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    sheet_of(9000).save(tmp_path / "expected.xlsx")
    book = openpyxl.load_workbook(tmp_path / "expected.xlsx", data_only=True)
    for coups, low, high, *_ in book["=a b"].rows:
        if isinstance(coups.value, int):
            low.value = high.value = "pays changed"
    book.save(tmp_path / "expected.xlsx")
    found, expected = (
        [
            cell
            for sheet in openpyxl.load_workbook(tmp_path / name, data_only=True)
            for row in sheet.values
            for cell in row[1:]
            if cell is not None
        ]
        for name in ("out/changed.xlsx", "expected.xlsx")
    )
    assert found == pytest.approx(expected)


def test_it_prints_and_pickles():
    sheet = sheet_of()
    assert "2,292,252,566,437,888" in str(sheet)
    assert "\x1b" not in str(sheet)
    assert "&lt;b&gt;" in sheet._repr_html_()
    assert b"puntobanco._" not in (stored := pickle.dumps(sheet))
    assert str(pickle.loads(stored)) == str(sheet)


@pytest.mark.slow
def test_the_bands_of_long_odds_are_exact(tmp_path):
    def suited_8(total, suits):
        return (total == 8) & (suits == suits[:, :1]).all(axis=1)

    events = {
        "two": (lambda c: suited_8(c.player_total, c.player_suits) & suited_8(c.banker_total, c.banker_suits), 10_000),
        "one": (lambda c: suited_8(c.player_total, c.player_suits), 25),
        "tie": (lambda c: (c.player_total == 8) & (c.banker_total == 8), 15),
        "any": (lambda c: c.player_total == 8, 4),
    }
    sheet = pb.par_sheet([pb.Bet.from_events("eights", events, sees="suited"), "tie_on_2"])
    sheet.save(tmp_path / "par.xlsx")
    for name, band in ("eights", (0.681, 1.014)), ("tie_on_2", (0.226, 1.808)):
        assert rows(tmp_path / "par.xlsx", name)[1000][:2] == pytest.approx(band)
        assert f"1,000 {band[0]:.2%} {band[1]:.2%}" in " ".join(str(sheet).split())
        assert f"{band[1]:.2%}" in sheet._repr_html_()
    for coups in 10**5, 10**7:
        hits = stats.binom.ppf([0.025, 0.975], coups, float(pb.exact().probability("tie_on_2")))
        assert rows(tmp_path / "par.xlsx", "tie_on_2")[coups][:2] == pytest.approx(226 * hits / coups, rel=1e-12)


def test_the_bands_of_a_bet_with_hundreds_of_uneven_prizes(tmp_path):
    bet = pb.Bet("roots", lambda c: np.sqrt(c.player_ranks[:, 0] * 13.0 + c.banker_ranks[:, 0]) - 9.5, "opening")
    pb.par_sheet(bet).save(tmp_path / "par.xlsx")
    page = rows(tmp_path / "par.xlsx", "roots")
    for coups in 10**3, 10**4, 10**5, 10**6, 10**7:
        half = 1.96 * page["SD"][0] / coups**0.5
        assert np.array(page[coups][:2]) - page["Return to player"][0] == pytest.approx([-half, half], rel=0.01)


def test_the_frame_has_every_event_of_every_bet():
    frame = pb.par_sheet(["banker", "player_pair"]).to_pandas()
    assert list(frame) == ["bet", "label", "payout", "combinations", "probability", "expected_return"]
    assert [dtype.kind for dtype in frame.dtypes[2:]] == ["f", "i", "f", "f"]
    assert frame.iloc[0].tolist()[:4] == ["banker", "the banker wins", 0.95, 2292252566437888]
    pair = frame[frame.bet == "player_pair"]
    assert pair.probability.tolist() == [31 / 415, 384 / 415]
    assert pair.expected_return.sum() == pytest.approx(-43 / 415)


@pytest.mark.parametrize(
    "name", ["a\uffffb", "_x0041_", "_x0041_x0042_", "<r>_x0041_</r>", "\x1b[2J", "龙七", "\ud800"]
)
def test_any_name_is_text_in_the_workbook(name, tmp_path):
    bet = pb.Bet.from_events(name, {name: (lambda c: c.player_pair, 11)})
    pb.par_sheet([bet, bet]).save(tmp_path / "par.xlsx")

    def as_excel_reads(text):
        return re.sub("_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), text)

    with zipfile.ZipFile(tmp_path / "par.xlsx") as parts:
        book, strings = (ElementTree.fromstring(parts.read(f"xl/{part}.xml")) for part in ("workbook", "sharedStrings"))
    texts = ["".join(as_excel_reads(run.text) for run in item.iterfind(".//{*}t")) for item in strings]
    assert (name if name.isprintable() else repr(name)[1:-1]) in texts
    sheets = [as_excel_reads(sheet.get("name")) for sheet in book.iterfind(".//{*}sheet")]
    summary = openpyxl.load_workbook(tmp_path / "par.xlsx")["Summary"]
    assert [summary[cell].value.split("'")[1] for cell in ("B6", "B7")] == sheets[1:]


def test_a_procedure_that_is_as_good_as_perfect_is_listed(tmp_path):
    rules = pb.Rules(shuffle=pb.shuffles.Procedure([pb.shuffles.Riffle(3)], change_every=1))
    pb.par_sheet("tie", rules).save(tmp_path / "par.xlsx")
    assert rows(tmp_path / "par.xlsx", "Summary")["shuffle"][0] == repr(rules.shuffle)


def test_what_is_refused(tmp_path):
    with pytest.raises(ValueError, match="at least one"):
        pb.par_sheet([])
    with pytest.raises(ValueError, match=r"\.xlsx"):
        pb.par_sheet("tie").save(tmp_path / "par.csv")
    with pytest.raises(OSError, match="nowhere"):
        pb.par_sheet("tie").save(tmp_path / "nowhere" / "par.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "named",
    [pb.Bet, pb.Bet.from_events, pb.exact, pb.Odds.events, pb.known_cards, pb.par_sheet],
    ids=lambda f: f.__name__,
)
def test_the_example_in_a_docstring(named, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(named.__doc__, {}, "", None, 0))
    assert failed == 0 < tried
