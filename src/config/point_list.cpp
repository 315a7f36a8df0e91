#include "point_list.hpp"

namespace dynasweep::config {

PointList read_point_list(const Node& node, const Words& /*names*/, Reading& /*reading*/) {
  node.fail("'points' is not available yet");
}

}  // namespace dynasweep::config
