#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "dynasweep/sweep/plan.hpp"

namespace dynasweep::archive {

/// Writes one rank's results into an archive that `prepare_archive` has laid out for the plan.
class ArchiveWriter {
 public:
  /// With `all_ranks` it goes through MPI-IO, and every rank must open and close it together.
  enum class Sharing { alone, all_ranks };

  ArchiveWriter(const std::filesystem::path& path, const sweep::Plan& plan, Sharing sharing,
                std::size_t rank = 0);
  ~ArchiveWriter();

  /// For the records that will be written. Unlike the rest, it may be used from any thread.
  Overflow& overflow();

  /// Takes the finished rows of a batch that was gathered from these ranges.
  void write(std::span<const sweep::TaskRange> ranges, const sweep::Tasks& tasks, const Records& records);
  /// Moves what was written towards the disk, without waiting for it. Call it several times a second.
  void advance();
  /// Returns when all that was written is on the disk.
  void flush();
  void close();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace dynasweep::archive
