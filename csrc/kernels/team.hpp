// Threads. A team's threads start and are joined within one call, so nothing is left to hang after a fork.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>

#include "dispatch.hpp"

namespace puntobanco::kernels {

inline constexpr int kMaxThreads = 1024;

class Team {
 public:
  // Called on the calling thread about twenty times a second, with the work done so far.
  // If it throws, the work stops and `run` throws the same.
  using Poll = std::function<void(u64 done)>;

  // One thread's hold on the work.
  class Worker {
   public:
    // The next piece's number, until all are taken.
    std::optional<u64> next();
    // Reports progress. Call it every few milliseconds: it is also where a stopped worker leaves, by throwing.
    void advance(u64 done);

   private:
    friend Team;
    Worker(Team& team, bool polls) : team_(team), polls_(polls) {}
    Team& team_;
    bool polls_;
  };

  Team(const Engine& engine, int threads, Poll poll = {});

  // Runs `body` once on each thread, the caller's among them, to share out the pieces 0 ... pieces - 1.
  void run(u64 pieces, const std::function<void(Worker&)>& body);

  const Engine& engine;
  const int threads;

 private:
  using Clock = std::chrono::steady_clock;
  void poll_if_due();

  Poll poll_;
  Clock::time_point poll_due_;
  u64 pieces_ = 0;
  std::atomic<u64> taken_ = 0, done_ = 0;
  std::atomic<bool> stopped_ = false;
};

// A range cut into pieces of at most `size`.
struct Pieces {
  Range whole;
  u64 size;

  u64 count() const { return whole.count / size + (whole.count % size != 0); }
  Range operator[](u64 piece) const {
    const u64 left = whole.count - piece * size;
    return {whole.first + piece * size, left < size ? left : size};
  }
};

}  // namespace puntobanco::kernels
