# cython: language_level=3
"""Uses all of version 1 of the Cython API, which must keep compiling as it is."""

from libc.stdint cimport uint8_t

cimport puntobanco as pb


def coups(rules, seed, number):
    cdef pb.CRules loaded
    cdef pb.CShoe shoe
    cdef pb.CCoup c
    cdef uint8_t cards[pb.MAX_CARDS]
    pb.load_rules(&loaded, rules)
    assert loaded.cards == 52 * loaded.decks
    assert (pb.PLAYER, pb.BANKER, pb.TIE, pb.NO_CARD) == (0, 1, 2, 255)
    assert pb.shuffle_shoes(&loaded, seed, 2**64 - 1, 2, cards) == -1
    assert pb.shuffle_shoes(&loaded, seed, number, 1, cards) == 0
    assert 0 < pb.open_shoe(&shoe, &loaded, seed, number, cards) <= pb.MAX_COUPS

    rows = []
    while pb.next_coup(&shoe, &c):
        row = [c.player_cards[i] for i in range(3)] + [c.banker_cards[i] for i in range(3)]
        row += [c.player_total, c.banker_total, c.player_drew, c.banker_drew, c.player_pair, c.banker_pair]
        rows.append(row + [c.natural, c.winner, c.position])

    cards[9] = 52
    assert pb.open_shoe(&shoe, &loaded, seed, number, cards) == -1
    assert not pb.next_coup(&shoe, &c)
    return rows
