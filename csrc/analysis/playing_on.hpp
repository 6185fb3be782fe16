// The check that lets `risk` play a strategy's shoes apart.
#pragma once

#include <bit>

#include "syndicate.hpp"

namespace puntobanco::analysis {

// A strategy as it would be if it played on from shoe to shoe. Starting it afresh on each is right only if the two
// always stake the same. Once they have the same memory they must, and so the rest of that shoe is not compared.
// If their memories never meet, a difference could build up for longer than the run, so that is refused too.
class PlayingOn {
 public:
  explicit PlayingOn(const Compiled& compiled) : compiled_(compiled) {}

  // Takes what the restarted strategy had at the end of its shoe. Before the first shoe, its memory is empty.
  void next_shoe(const std::vector<i64>& memory, double won) {
    shoes_apart_ = differs && memory_ != memory ? shoes_apart_ + 1 : 0;
    if (shoes_apart_ > kMostShoesApart) throw CarriesOver{};
    if (!differs) memory_ = memory.empty() ? compiled_.memory : memory;
    won_ = won;
    differs = !memory_.empty() || compiled_.reads_won;
  }

  // Throws unless it too makes the stakes `asked`, of which `made` has a bit for each.
  [[gnu::noinline]] void compare(Table& table, i64 made, const double* asked, const std::vector<i64>& memory) {
    const double restarted_won = table.won;
    if (table.coup == 0) table.won = won_;
    const i64 own = compiled_.decide(&table, asked_, memory_.data());
    table.won = restarted_won;

    if (own != made) throw CarriesOver{};
    for (std::size_t i = 0; i < compiled_.on.size(); ++i)
      if (made >> i & 1 && std::bit_cast<u64>(asked_[i]) != std::bit_cast<u64>(asked[i])) throw CarriesOver{};
    // A memory can be large, so it is looked at less and less often.
    if (std::has_single_bit(u64(table.coup + 1))) differs = memory_ != memory;
  }

  bool differs = false;  // whether it may yet stake otherwise in this shoe

 private:
  static constexpr int kMostShoesApart = 32;  // since some of a memory is written only now and then

  const Compiled& compiled_;
  std::vector<i64> memory_;
  double won_ = 0;       // on the last coup of the shoe before
  int shoes_apart_ = 0;  // running, that ended with different memories
  double asked_[kMostStakes]{};
};

}  // namespace puntobanco::analysis
