#pragma once

#include <string>

#include "dynasweep/core/result_store.hpp"

namespace dynasweep {

/// A paragraph on what was swept, with the values of the tasks themselves.
std::string describe_points(const ResultStore& store);

/// Paragraphs on what a job did, with the settings that it really had.
Words describe_method(const ResultStore& store, const StoredJob& job);

}  // namespace dynasweep
