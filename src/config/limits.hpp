#pragma once

#include <cstddef>
#include <cstdint>

/// What a study may ask for. docs/study.md states these figures.
namespace dynasweep::config::limit {

inline constexpr std::size_t study_bytes = std::size_t{4} << 20;
inline constexpr std::size_t nesting = 32;
/// Counted with every alias written out.
inline constexpr std::size_t yaml_nodes = 1'000'000;

inline constexpr std::uint64_t tasks = 1'000'000'000;
inline constexpr std::size_t axis_values = 10'000'000;
/// Combinations of settings, over all jobs.
inline constexpr std::size_t variants = 100'000;
inline constexpr std::size_t jobs = 1000;
/// Entries of a setting that is a list.
inline constexpr std::size_t setting_length = 100;
inline constexpr std::size_t name_length = 100;
inline constexpr double task_memory_gib = 64;

inline constexpr std::size_t table_bytes = std::size_t{4} << 30;
inline constexpr std::size_t series_columns = 1000;
/// Lines above the header.
inline constexpr std::size_t table_preamble = 1000;

}  // namespace dynasweep::config::limit
