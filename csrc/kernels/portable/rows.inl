// Reading and writing the rows of betting.hpp, a vector at a time.

constexpr int kReals = sizeof(F64) / sizeof(double);  // in a vector
constexpr int kInts = sizeof(I32) / sizeof(int);

// The vector of a row that starts at this lane.
PB_INLINE F64& at(double* row, int lane) { return *reinterpret_cast<F64*>(row + lane); }
PB_INLINE F64 at(const double* row, int lane) { return *reinterpret_cast<const F64*>(row + lane); }
PB_INLINE I32& at(int* row, int lane) { return *reinterpret_cast<I32*>(row + lane); }
PB_INLINE I32 at(const int* row, int lane) { return *reinterpret_cast<const I32*>(row + lane); }

// The same number in every lane of a vector.
PB_INLINE F64 all(double number) { return number - F64{}; }
PB_INLINE I32 all(int number) { return number - I32{}; }

// The window's lanes that a loop must cover. The scalar engine has fewer than kLaneMultiple.
PB_INLINE int lanes_of(const Window& window) { return kLanes < kLaneMultiple ? kLanes : window.lanes; }

Lanes lanes_with(const Window& window, const double* row) {
  Lanes lanes = 0;
  for (int lane = 0, end = lanes_of(window); lane < end; lane += kReals)
    lanes |= Lanes(nonzero_bits(at(row, lane))) << lane;
  return lanes;
}

PB_INLINE F64 round_up(F64 numbers) { return -round_down(-numbers); }
