#pragma once

#include "dynasweep/report/presentation.hpp"

namespace dynasweep::jobs {

/// The methods sentence of a job that takes `integration_settings`.
inline report::Sentence integration_sentence() {
  return {
      "Orbits were integrated to t = {t_end} by the Prince-Dormand 8(7) method, with an absolute and "
      "relative tolerance of {tolerance}. An orbit counts as escaped once its maximum norm passes "
      "{escape_radius}."};
}

}  // namespace dynasweep::jobs
