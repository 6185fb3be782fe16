# cython: language_level=3
"""Shuffles and coups for Cython, without the GIL. See docs/embedding.md.

Nothing needs including or linking: the functions come from the installed package, when first called.
"""

from libc.stdint cimport uint8_t, uint16_t, uint64_t

cdef enum:
    PLAYER = 0
    BANKER = 1
    TIE = 2
    NO_CARD = 255
    MAX_CARDS = 624
    MAX_COUPS = 156

# Fill it with `load_rules`. Only `decks` and `cards` are for reading.
ctypedef struct CRules:
    int decks
    int _others[6]
    int cards
    const void* _api

ctypedef struct CCoup:
    uint8_t player_cards[3]
    uint8_t banker_cards[3]
    uint8_t player_total
    uint8_t banker_total
    uint8_t player_drew
    uint8_t banker_drew
    uint8_t player_pair
    uint8_t banker_pair
    uint8_t natural
    uint8_t winner
    uint16_t position  # in the shoe, of the coup's first card

# A shoe that is being stepped through. Its fields are private.
ctypedef struct CShoe:
    int _next
    int _length
    CCoup _coups[156]

# Private. Its other half is csrc/bindings/register_capsule.cpp.
ctypedef struct _Api:
    int version
    int (*shuffle)(const CRules*, uint64_t, uint64_t, size_t, uint8_t*) noexcept nogil
    int (*play)(const CRules*, uint64_t, uint64_t, const uint8_t*, CCoup*) noexcept nogil

cdef extern from "Python.h":
    void* _capsule_pointer "PyCapsule_GetPointer"(object capsule, const char* name) except NULL
    object _import_module "PyImport_ImportModule"(const char* name)


cdef inline int load_rules(CRules* out, object rules) except -1:
    """Takes a Rules, a preset's name or None. It needs the GIL, and comes before every other call."""
    capsule, fields = _import_module("puntobanco._embedding").for_cython(1, rules)
    out._api = _capsule_pointer(capsule, "puntobanco._core.API")
    out.decks = fields[0]
    for i in range(6):
        out._others[i] = fields[i + 1]
    out.cards = 52 * out.decks
    return 0


cdef inline int shuffle_shoes(
    const CRules* rules, uint64_t seed, uint64_t first_shoe, size_t shoes, uint8_t* cards
) noexcept nogil:
    """Writes `rules.cards` cards for each shoe, as `puntobanco.shuffle` does. Multiples of 64 shoes are fastest.

    Returns 0, or -1 if the shoes go past 2**64.
    """
    return (<const _Api*>rules._api).shuffle(rules, seed, first_shoe, shoes, cards)


cdef inline int open_shoe(
    CShoe* shoe, const CRules* rules, uint64_t seed, uint64_t number, const uint8_t* cards
) noexcept nogil:
    """Starts on one shoe's cards. The seed and the shoe's number place a random cut card.

    Returns the number of coups, or -1 if a byte is not a card.
    """
    shoe._next = 0
    shoe._length = (<const _Api*>rules._api).play(rules, seed, number, cards, shoe._coups)
    return shoe._length


cdef inline bint next_coup(CShoe* shoe, CCoup* coup) noexcept nogil:
    """Fills in the next coup, or returns False if the shoe is over."""
    if shoe._next >= shoe._length:
        return False
    coup[0] = shoe._coups[shoe._next]
    shoe._next += 1
    return True
