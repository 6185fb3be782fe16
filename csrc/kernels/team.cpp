#include "team.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <vector>

namespace puntobanco::kernels {
namespace {

constexpr std::chrono::milliseconds kPollEvery{50};

struct Stopped {};

}  // namespace

Team::Team(const Engine& engine, int threads, Poll poll) : engine(engine), threads(threads), poll_(std::move(poll)) {
  if (threads < 1 || threads > kMaxThreads) throw std::invalid_argument("threads must be from 1 to 1024");
}

std::optional<u64> Team::Worker::next() {
  const u64 piece = team_.taken_.fetch_add(1, std::memory_order_relaxed);
  return piece < team_.pieces_ ? std::optional(piece) : std::nullopt;
}

void Team::Worker::advance(u64 done) {
  if (done) team_.done_.fetch_add(done, std::memory_order_relaxed);
  if (team_.stopped_.load(std::memory_order_relaxed)) throw Stopped{};
  if (polls_) team_.poll_if_due();
}

void Team::poll_if_due() {
  if (!poll_ || Clock::now() < poll_due_) return;
  poll_(done_.load(std::memory_order_relaxed));
  poll_due_ = Clock::now() + kPollEvery;
}

void Team::run(u64 pieces, const std::function<void(Worker&)>& body) {
  pieces_ = pieces;
  taken_ = 0;
  done_ = 0;
  stopped_ = false;
  poll_due_ = Clock::now() + kPollEvery;
  std::mutex mutex;
  std::condition_variable one_finished;
  std::size_t finished = 0;
  std::exception_ptr failure;

  const auto guarded = [&](const auto& action) {
    try {
      action();
    } catch (const Stopped&) {
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
      stopped_ = true;
    }
  };
  const auto work = [&](bool polls) {
    Worker worker(*this, polls);
    guarded([&] { body(worker); });
  };

  // Far more threads than cores would gain nothing, and keep the caller waiting for its turn to poll.
  u64 wanted = std::clamp<u64>(pieces, 1, u64(threads));
  if (wanted > 8) wanted = std::min<u64>(wanted, std::max(8u, 2 * std::thread::hardware_concurrency()));
  std::vector<std::thread> helpers;
  helpers.reserve(wanted);
  try {
    while (helpers.size() + 1 < wanted)
      helpers.emplace_back([&] {
        work(false);
        const std::lock_guard lock(mutex);
        ++finished;
        one_finished.notify_one();
      });
  } catch (const std::system_error&) {
    // The system allows no more threads. Those that started share the work, and the answer is the same.
  }

  work(true);
  for (;;) {
    std::unique_lock lock(mutex);
    if (one_finished.wait_for(lock, kPollEvery, [&] { return finished == helpers.size(); })) break;
    lock.unlock();
    if (!stopped_) guarded([&] { poll_if_due(); });
  }
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace puntobanco::kernels
