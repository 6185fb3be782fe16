# cython: language_level=3
"""A betting strategy at native speed: bet on the player after the banker has won three times in a row."""

from cython.parallel cimport prange
from libc.stdint cimport int64_t, uint8_t, uint64_t

cimport puntobanco as pb

cdef enum:
    BATCH = 64  # shoes shuffled at once, which fills the widest SIMD engine


cdef int64_t play_batch(const pb.CRules* rules, uint64_t seed, uint64_t first, size_t shoes) noexcept nogil:
    cdef uint8_t cards[BATCH * pb.MAX_CARDS]
    cdef pb.CShoe shoe
    cdef pb.CCoup coup
    cdef int64_t won = 0
    cdef int run, banker
    cdef size_t i

    pb.shuffle_shoes(rules, seed, first, shoes, cards)
    for i in range(shoes):
        pb.open_shoe(&shoe, rules, seed, first + i, &cards[i * rules.cards])
        run = 0
        while pb.next_coup(&shoe, &coup):
            banker = coup.winner == pb.BANKER
            won += (run >= 3) * ((coup.winner == pb.PLAYER) - banker)
            run = (run + 1) * banker
    return won


def after_three(int64_t shoes, uint64_t seed, rules=None, int threads=1):
    """Returns the strategy's net win, in units, over the first `shoes` shoes of a seed."""
    cdef pb.CRules loaded
    cdef int64_t batch, won = 0
    pb.load_rules(&loaded, rules)
    for batch in prange((shoes + BATCH - 1) // BATCH, nogil=True, num_threads=threads, schedule="dynamic"):
        won += play_batch(&loaded, seed, batch * BATCH, min(shoes - batch * BATCH, BATCH))
    return won
