// What every engine offers: the loops that run in lanes. All engines give the same integers.
#pragma once

#include "batch.hpp"
#include "betting.hpp"

namespace puntobanco::kernels {

// Which of its distinct payouts a bet on cards makes: kinds[rows[player's hand] + columns[banker's hand]].
// A hand is 52 * first + second by card if `suited`. If not, it is (13 * first + second) * 14 + third by rank,
// with 13 for no third.
struct PayTable {
  bool suited;
  u32 distinct;
  const u32 *rows, *columns, *kinds;
  const struct DrawnTable* drawn = nullptr;  // in place of those three, for a multiplied bet: see multipliers.hpp
};
inline constexpr int kHandKeys = kDeck * kDeck;

// Where `count` files a coup: see analysis/count.cpp.
struct Filing {
  u8 tags[16];  // by rank, as signed bytes
  int lead, least_count, counts, least_gap, gaps;
  short lowest, highest;  // of the running counts so far, from `least_count`
};

// A run of one winner that has ended is kRunCodes * winner + its length. Codes from 2 * kRunCodes mean nothing.
inline constexpr int kRunCodes = 256;

// A polynomial of degree six in the falling factorials of some counts, such as a bet's expected win.
// The variables are split in two halves, and it is a sum over their monomials:
// left[i] * coefficient * right[j], for each i and j whose degrees add up to six.
struct Monomials {
  // A monomial is an earlier one times (count[variable] - already). Number 0 is 1; degrees ascend.
  struct Step {
    u16 earlier;
    u8 variable, already;
  };
  struct Half {
    const Step* steps;
    int first_of_degree[8];  // the last entry is the number of monomials
  };
  int variables;
  Half left, right;
};

inline constexpr int kMaxMonomials = 2640;  // in both halves, with thirteen variables

// Room for two of the widest vectors for each factor and monomial.
struct alignas(64) PolynomialScratch {
  u8 bytes[(kRanks * 6 + kMaxMonomials) * 128];
};

// The cards left of each variable, padded for copying whole.
struct Counts {
  u16 of[16];
};

struct Engine {
  const char* name;
  int lanes;

  // Fills a batch's ranks, and its cards if `suits`, from its ids. It counts the histogram, if that has codes.
  void (*shuffle)(const Plan& plan, bool suits, Batch& batch, const Histogram& pending);
  // Counts the histogram of the batch that was last dealt.
  void (*count_now)(const Batch& batch, const Histogram& pending);
  // Fills a batch's codes and offsets from its ranks.
  void (*play)(const Plan& plan, Batch& batch);
  // Card i of `to` is the next of the lower hand if bit i of the coins is set, and if not, of the upper hand.
  // The coins' last word is padded with zeros. It reads and writes up to 40 bytes past the cards.
  void (*riffle)(const u8* from, int cards, const u32* coins, u8* to);
  // Fills a batch's cards and ranks from a row for every lane. It reads up to 15 bytes past each row's cards.
  void (*columns)(const Plan& plan, const Card* rows, int stride, Batch& batch);

  // The accumulators' loops. What they write is by window and lane, unless they say otherwise.

  // Each shoe's cards, as a row of a whole shoe.
  void (*rows)(const Plan& plan, const Batch& batch, Card* cards);
  // By window: six rows, for the player's three cards and the banker's.
  void (*hands)(const Plan& plan, const Batch& batch, Card* hands);
  // The kind of payout, or table.distinct where there is no coup.
  void (*classify)(const Plan& plan, const Batch& batch, const PayTable& table, u32* kinds);
  // The place in a sheet of [slot][running count][gap].
  void (*file)(const Plan& plan, const Batch& batch, Filing& filing, u32* places);
  // The runs that end; and in `ends`, a row of each shoe's last run and a row of its longest.
  void (*runs)(const Batch& batch, u16* codes, u16* ends);
  // A polynomial's value for each row of counts. Coefficients are by left monomial, then right.
  void (*evaluate)(const Monomials&, const double* coefficients, const Counts*, int rows, PolynomialScratch&, double*);
  void (*estimate)(const Monomials&, const float* coefficients, const Counts*, int rows, PolynomialScratch&, float*);

  Betting betting;
};

}  // namespace puntobanco::kernels
