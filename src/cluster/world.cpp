#include "dynasweep/cluster/world.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <string_view>
#include <thread>

#include <fmt/format.h>
#include <mpi.h>

#include "dynasweep/archive/lock.hpp"
#include "dynasweep/core/stop.hpp"
#include "dynasweep/core/stopwatch.hpp"

namespace dynasweep::cluster {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// Starting MPI would take longer than many a small study does.
bool has_fellow_ranks() {
  // In this order, as mpirun may run within a SLURM step of another size.
  for (const char* size : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (!environment(size).empty()) return environment(size) != "1";
  }
  return !environment("PMIX_RANK").empty() || !environment("PMI_RANK").empty();
}

/// The one thing that we set in Open MPI, as no part of a run uses a shared file pointer, and each of ompio's
/// three kinds leaves something behind after a kill: files beside the archive, or a semaphore that makes the
/// next run hang. ompio opens no file unless one kind is loaded, but takes none whose priority is negative.
void turn_off_shared_file_pointers() {
  if (!environment("OMPI_MCA_sharedfp").empty()) return;
  ::setenv("OMPI_MCA_sharedfp", "^lockedfile,individual", 1);
  ::setenv("OMPI_MCA_sharedfp_sm_priority", "-1", 1);
}

bool is_complete(MPI_Request& request) {
  int complete = 0;
  MPI_Test(&request, &complete, MPI_STATUS_IGNORE);
  return complete != 0;
}

void sleep_until_complete(MPI_Request& request) {
  for (const Stopwatch waited; !is_complete(request);) {
    std::this_thread::sleep_for(std::chrono::duration<double>(polling_pause(waited.seconds(), 0.01)));
  }
}

struct Outcome {
  ExitCode code = exit_complete;
  std::string message;
  /// Whether the same command will find the finished rows.
  bool can_resume = true;

  std::string message_on(std::size_t rank) const {
    return rank == 0 ? message : fmt::format("{} (on rank {})", message, rank);
  }
};

Outcome outcome_of(const std::function<void()>& step) {
  try {
    step();
    return {};
  } catch (const Interrupted&) {
    return {exit_stopped_early, "stopped before any task ran; run the same command to go on"};
  } catch (const InputError& error) {
    return {exit_bad_input, error.what()};
  } catch (const archive::LostArchive& error) {
    return {exit_failure, fmt::format("dynasweep: {}", error.what()), false};
  } catch (const std::exception& error) {
    return {exit_failure, fmt::format("dynasweep: {}", error.what())};
  }
}

}  // namespace

double polling_pause(double quiet_seconds, double longest) {
  return std::clamp(quiet_seconds / 3, 50e-6, longest);
}

struct World::Sending {
  Message message;
  MPI_Request request = MPI_REQUEST_NULL;
};

// MPI's default error handler ends the job with a message, so no result needs checking.
World::World() : uses_mpi_(has_fellow_ranks()) {
  if (!uses_mpi_) return;
  turn_off_shared_file_pointers();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  rank_ = static_cast<std::size_t>(rank);
  size_ = static_cast<std::size_t>(size);
}

World::~World() {
  if (!uses_mpi_) return;
  for (const auto& sending : sendings_) sleep_until_complete(sending->request);
#ifdef MPICH_VERSION
  // Over UCX's TCP, MPICH 4.0 hangs if a rank starts to disconnect while another is still in an earlier call.
  MPI_Barrier(MPI_COMM_WORLD);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
#endif
  MPI_Finalize();
}

void World::together(const std::function<void()>& step) {
  const Outcome outcome = outcome_of(step);
  // The least key is that of the first rank that failed, with its exit code in the low byte.
  constexpr std::int64_t success = INT64_MAX;
  std::int64_t key =
      outcome.code == exit_complete ? success : static_cast<std::int64_t>(rank_ << 8 | outcome.code);
  if (uses_mpi_) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &key, 1, MPI_INT64_T, MPI_MIN, MPI_COMM_WORLD, &request);
    sleep_until_complete(request);
  }
  if (key == success) return;
  if (static_cast<std::size_t>(key >> 8) == rank_) fmt::print(stderr, "{}\n", outcome.message_on(rank_));
  throw ReportedFailure{static_cast<ExitCode>(key & 0xff)};
}

std::uint64_t World::from_master(std::uint64_t value) {
  if (!uses_mpi_) return value;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibcast(&value, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD, &request);
  sleep_until_complete(request);
  return value;
}

void World::send(Message message) {
  auto sending = std::make_unique<Sending>(Sending{std::move(message)});
  const Message& held = sending->message;
  MPI_Isend(held.words.data(), static_cast<int>(held.words.size()), MPI_UINT64_T, static_cast<int>(held.rank),
            held.tag, MPI_COMM_WORLD, &sending->request);
  if (!is_complete(sending->request)) sendings_.push_back(std::move(sending));
}

std::optional<World::Message> World::poll() {
  if (!uses_mpi_) return std::nullopt;
  MPI_Status status;
  int has_arrived = 0;
  // The first probe may only bring in what the second one sees.
  for (int probe = 0; probe < 2 && has_arrived == 0; ++probe) {
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_arrived, &status);
  }
  if (has_arrived == 0) {
    std::erase_if(sendings_, [](const auto& sending) { return is_complete(sending->request); });
    return std::nullopt;
  }
  int count = 0;
  MPI_Get_count(&status, MPI_UINT64_T, &count);
  Message message{static_cast<std::size_t>(status.MPI_SOURCE), status.MPI_TAG,
                  std::vector<std::uint64_t>(static_cast<std::size_t>(count))};
  MPI_Recv(message.words.data(), count, MPI_UINT64_T, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  return message;
}

void World::or_abort(const std::function<void()>& step) const {
  const Outcome outcome = outcome_of(step);
  if (outcome.code == exit_complete) return;
  fmt::print(stderr, "{}\n{}", outcome.message_on(rank_),
             outcome.can_resume ? "Finished rows are kept; run the same command to go on.\n" : "");
  if (uses_mpi_) MPI_Abort(MPI_COMM_WORLD, exit_failure);
  std::_Exit(exit_failure);
}

}  // namespace dynasweep::cluster
