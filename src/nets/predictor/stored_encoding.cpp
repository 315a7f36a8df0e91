#include "dynasweep/nets/predictor/stored_encoding.hpp"

namespace dynasweep::nets {
ArraySpec scalers_spec(std::size_t variables) {
  return {"scalers",
          "for each observed variable: a value is offset + scale * the model's input or output",
          {"input_offset", "input_scale", "output_offset", "output_scale"},
          variables};
}

std::vector<double> scaler_rows(const Encoding& encoding) {
  std::vector<double> rows;
  for (std::size_t variable = 0; variable < encoding.variables(); ++variable) {
    const Scaler& input = encoding.input_scalers[variable];
    const Scaler& output = encoding.output_scalers[variable];
    rows.insert(rows.end(), {input.offset, input.scale, output.offset, output.scale});
  }
  return rows;
}

Encoding read_encoding(const Array& scalers, const InputWindow& window, Target target) {
  Encoding encoding{.window = window, .target = target};
  for (std::size_t variable = 0; variable < scalers.rows(); ++variable) {
    const auto row = scalers.row(variable);
    encoding.input_scalers.push_back({row[0], row[1]});
    encoding.output_scalers.push_back({row[2], row[3]});
  }
  return encoding;
}

}  // namespace dynasweep::nets
