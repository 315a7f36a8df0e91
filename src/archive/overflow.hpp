#pragma once

#include <atomic>
#include <exception>
#include <filesystem>
#include <mutex>
#include <optional>
#include <span>

#include "descriptor.hpp"
#include "dynasweep/sweep/records.hpp"

/// An archive cannot grow while ranks write. So each rank appends the arrays that exceed their room to a file
/// of its own in `overflow_folder`, and the next rewrite moves them into the archive.
namespace dynasweep::archive {

class OverflowWriter final : public Overflow {
 public:
  /// The file is made once there is something to write.
  OverflowWriter(std::filesystem::path folder, std::size_t rank) : folder_(std::move(folder)), rank_(rank) {}

  /// Any thread may call it. It keeps a failure for `require_written`, because a full disk must end the run
  /// and not pass for an error of the task.
  Receipt take(std::span<const double> values) override;
  /// Call it before a receipt is used.
  void require_written() const;
  /// Returns once all that was taken is on the disk.
  void sync() const;

 private:
  void open();

  std::filesystem::path folder_;
  std::size_t rank_;

  std::mutex mutex_;
  std::optional<Descriptor> file_;
  std::uint64_t values_written_ = 0;

  /// Each flag is set after what it announces, so that the master need not wait for a long write.
  std::atomic<bool> is_open_ = false;
  std::exception_ptr failure_;
  std::atomic<bool> has_failed_ = false;
};

class OverflowReader {
 public:
  explicit OverflowReader(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// False if the file is gone or too short.
  bool read(std::uint64_t address, std::span<double> values);

 private:
  std::filesystem::path folder_;
  /// The last one read: there can be more files than a process may hold open.
  std::optional<Descriptor> file_;
  std::uint64_t rank_ = 0;
};

}  // namespace dynasweep::archive
