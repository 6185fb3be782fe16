"""Checks every engine of an installed package against the stored stream. It needs no test library.

Arguments name engines that must be among them. Each line of data/stream_v1.txt is a case. The C++ tests read the
same file.
"""

import sys
from pathlib import Path

import puntobanco as pb

ENDINGS, DEALS = ["finish", "stop", "one_more", "always_one_more"], ["pairs", "alternate"]


def digest(numbers):
    """FNV-1a, over whole numbers rather than bytes."""
    value = 0xCBF29CE484222325
    for number in numbers:
        value = (value ^ number) * 0x100000001B3 % 2**64
    return value


def answers(case, engine):
    decks, low, high, ending, burn, deal, coups, seed, first, shoes = case
    burn = "first_card" if burn < 0 else burn
    rules = pb.Rules(
        decks=decks, cut_card=(low, high), last_coup=ENDINGS[ending], burn=burn, deal=DEALS[deal], max_coups=coups
    )
    cards = pb.shuffle(shoes, rules, seed=seed, first_shoe=first, engine=engine)
    tally = pb.simulate(shoes, rules, seed=seed, first_shoe=first, engine=engine).tally
    return [digest(cards.ravel().tolist()), digest(tally.ravel().tolist())]


def check(engine):
    lines = (Path(__file__).parent / "data" / "stream_v1.txt").read_text().splitlines()
    cases = [list(map(int, line.split())) for line in lines if not line.startswith("#")]
    assert len(cases) == 12
    for case in cases:
        assert answers(case[:10], engine) == case[10:], (engine, case)


if __name__ == "__main__":
    assert set(sys.argv[1:]) <= set(pb.engines()), f"the only engines are {pb.engines()}"
    for engine in pb.engines():
        check(engine)
    assert pb.exact().total == 4998398275503360
    assert pb.exact().probability("tie") * 4998398275503360 == 475627426473216
    print("known answers hold on", ", ".join(pb.engines()))
