"""A first, small read imports only what its file needs."""

import pytest

SELDOM_NEEDED = {
    "json": "puntobanco._records.formats.nested_json",
    "workbooks": "puntobanco._records.formats.workbook",
    "arrow": "puntobanco._records.formats.arrow",
    "bets": "puntobanco._odds.catalogue",
    "amounts": "puntobanco._records.cells.amounts",
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "needed"),
    [
        ("BPPBT\nBBPPB\n", set()),
        ("Shoe,Winner\n7,Banker\n7,Tie\n", set()),
        ('["BPPBT", "BBPPB"]', {"json"}),
        ("Winner,Bet,Amount\nPlayer,Banker,20\n", {"bets", "amounts"}),
    ],
)
def test_a_read_imports_only_what_it_needs(tmp_path, script, content, needed):
    (tmp_path / "shoes").write_text(content)
    loaded = script("import sys, puntobanco as pb; pb.read('shoes'); print(*sys.modules)").split()
    assert {subject for subject, module in SELDOM_NEEDED.items() if module in loaded} == needed
