#pragma once

#include <cstddef>
#include <memory>

#include "dynasweep/equations/lane_input.hpp"

namespace dynasweep::equations {

struct FieldCode;
struct Kernel;

struct TaylorShape {
  std::size_t order = 0;
  /// The lower one that the tangents may stop at.
  std::size_t rough_order = 0;
  std::size_t tangents = 0;

  auto operator<=>(const TaylorShape&) const = default;
};

enum class TangentOrder { full, rough };

/// Computes the Taylor coefficients of the orbits and their tangents.
class TaylorCode {
 public:
  TaylorCode(const FieldCode& field, Kernel full, Kernel rough, std::size_t size);
  ~TaylorCode();

  /// The coefficients are those of the time over the input's scale. A pack gets the state's of the powers
  /// from 1 to the order, power after power, and then each tangent's likewise. Near a point where the
  /// equations are not analytic they may be infinite or NaN. With rough tangents the higher powers of those
  /// are left as they were, and all else has the same bits.
  void expand(const LaneInput& input, TangentOrder order, Pack* coefficients) const;
  /// How many a pack gets.
  std::size_t size() const { return size_; }

 private:
  const FieldCode& field_;
  std::size_t size_;
  std::unique_ptr<const Kernel> full_, rough_;
};

}  // namespace dynasweep::equations
