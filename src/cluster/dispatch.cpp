#include "dynasweep/cluster/dispatch.hpp"

#include <bit>
#include <utility>

#include "dynasweep/core/stopwatch.hpp"
#include "engine.hpp"

namespace dynasweep::cluster {
namespace {

/// The master sends chunks, and the others send a report for each. Anyone may send `stop`.
enum Tag : int { tag_chunk, tag_report, tag_stop, tag_over };

/// The longest sleep of a rank that nobody waits for.
constexpr double worker_pause = 20e-3;

struct Report {
  double seconds = 0;
  std::uint64_t finished = 0;
  std::uint64_t errors = 0;
  sweep::Findings findings;
};

std::vector<std::uint64_t> words_of(const Report& report) {
  std::vector<std::uint64_t> words = report.findings;
  words.insert(words.begin(), {std::bit_cast<std::uint64_t>(report.seconds), report.finished, report.errors});
  return words;
}

Report report_in(const std::vector<std::uint64_t>& words) {
  return {std::bit_cast<double>(words.at(0)), words.at(1), words.at(2), {words.begin() + 3, words.end()}};
}

std::vector<std::uint64_t> words_of(const Chunk& chunk) {
  std::vector<std::uint64_t> words;
  for (const sweep::TaskRange& range : chunk) words.insert(words.end(), {range.first, range.count});
  return words;
}

Chunk chunk_in(const std::vector<std::uint64_t>& words) {
  Chunk chunk;
  for (std::size_t index = 0; index + 1 < words.size(); index += 2)
    chunk.push_back({words[index], words[index + 1]});
  return chunk;
}

Report store(const Rank& rank, const Engine::Result& result) {
  Report report{.seconds = result.seconds};
  for (const Engine::Batch& batch : result.batches) {
    rank.writer.write(batch.ranges, batch.tasks, batch.records);
    sweep::add_findings(rank.plan, batch.ranges, batch.records, report.findings);
    for (std::size_t row = 0; row < batch.records.rows(); ++row) {
      report.finished += batch.records.status(row) != Status::pending ? 1 : 0;
      report.errors += batch.records.status(row) == Status::error ? 1 : 0;
    }
  }
  return report;
}

/// After a stop, a kill may follow within a second.
void secure_rows(const Rank& rank) {
  if (rank.stop.requested()) {
    rank.writer.flush();
  } else {
    rank.writer.advance();
  }
}

class Master {
 public:
  Master(const Rank& rank, std::span<const sweep::TaskRange> pending, sweep::Rounds& rounds)
      : rank_(rank),
        rounds_(rounds),
        scheduler_(workloads_of(rank.plan, pending), rank.world.size()),
        engine_(rank.plan, rank.stop, rank.writer.overflow()) {}

  const Progress& progress() const { return progress_; }

  void run(const std::function<void(const Progress&)>& show) {
    start_round();
    for (Stopwatch since_shown; !scheduler_.is_idle();) {
      serve();
      if (scheduler_.is_idle()) plan_round();
      if (since_shown.seconds() < 0.1) continue;
      since_shown = {};
      progress_.seconds_left = scheduler_.seconds_left();
      show(progress_);
    }
    tell_workers(tag_over);
    rank_.writer.flush();
  }

 private:
  void start_round() {
    // Every rank gets a first chunk before any gets a second.
    for (int chunk = 0; chunk < 2; ++chunk) {
      for (std::size_t rank = 0; rank < rank_.world.size(); ++rank) hand_out(rank);
    }
  }

  /// After a stop the tasks are only counted, so that the run does not pass for complete.
  void plan_round() {
    std::vector<sweep::TaskRange> ranges = rounds_.next();
    progress_.added += sweep::count_tasks(ranges);
    if (ranges.empty() || rank_.stop.requested()) return;
    ++progress_.round;
    round_ranges_ = std::move(ranges);
    scheduler_.add(workloads_of(rank_.plan, round_ranges_));
    start_round();
  }

  void serve() {
    const double pause =
        rank_.world.size() == 1 ? worker_pause : polling_pause(since_news_.seconds(), master_pause);
    for (const Engine::Result& result : engine_.collect(pause)) take(0, store(rank_, result));
    // With many ranks there may always be another message, and our own results must not wait for ever.
    for (std::size_t served = 0; served < rank_.world.size(); ++served) {
      const auto message = rank_.world.poll();
      if (!message) break;
      if (message->tag == tag_stop) rank_.stop.request();
      if (message->tag == tag_report) take(message->rank, report_in(message->words));
      since_news_ = {};
    }
    if (rank_.stop.requested() && !has_told_stop_) {
      tell_workers(tag_stop);
      has_told_stop_ = true;
    }
    secure_rows(rank_);
  }

  void take(std::size_t rank, const Report& report) {
    progress_.finished += report.finished;
    progress_.errors += report.errors;
    rounds_.record(report.findings);
    scheduler_.finish(rank, report.seconds);
    while (hand_out(rank)) {
    }
  }

  bool hand_out(std::size_t rank) {
    std::optional<Chunk> chunk = rank_.stop.requested() ? std::nullopt : scheduler_.assign(rank);
    if (!chunk) return false;
    if (rank == 0) {
      engine_.submit(std::move(*chunk));
    } else {
      rank_.world.send({rank, tag_chunk, words_of(*chunk)});
    }
    return true;
  }

  void tell_workers(Tag tag) {
    for (std::size_t rank = 1; rank < rank_.world.size(); ++rank) rank_.world.send({rank, tag});
  }

  const Rank& rank_;
  sweep::Rounds& rounds_;
  /// The scheduler refers to them.
  std::vector<sweep::TaskRange> round_ranges_;
  Scheduler scheduler_;
  Engine engine_;
  Progress progress_;
  Stopwatch since_news_;
  bool has_told_stop_ = false;
};

void work_until_over(const Rank& rank, Engine& engine) {
  bool master_knows_of_stop = false;
  for (Stopwatch since_news;;) {
    while (const auto message = rank.world.poll()) {
      if (message->tag == tag_over) return rank.writer.flush();
      if (message->tag == tag_chunk) engine.submit(chunk_in(message->words));
      if (message->tag == tag_stop) {
        rank.stop.request();
        master_knows_of_stop = true;
      }
    }
    secure_rows(rank);
    const auto results = engine.collect(polling_pause(since_news.seconds(), worker_pause));
    if (rank.stop.requested() && !std::exchange(master_knows_of_stop, true)) rank.world.send({0, tag_stop});
    for (const Engine::Result& result : results) {
      rank.world.send({0, tag_report, words_of(store(rank, result))});
      since_news = {};
    }
  }
}

}  // namespace

Progress run_master(const Rank& rank, std::span<const sweep::TaskRange> pending, sweep::Rounds& rounds,
                    const std::function<void(const Progress&)>& show) {
  Master master(rank, pending, rounds);
  rank.world.or_abort([&] { master.run(show); });
  return master.progress();
}

void run_worker(const Rank& rank) {
  Engine engine(rank.plan, rank.stop, rank.writer.overflow());
  rank.world.or_abort([&] { work_until_over(rank, engine); });
}

}  // namespace dynasweep::cluster
