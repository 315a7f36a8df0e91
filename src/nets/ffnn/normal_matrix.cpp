#include "nets/ffnn/normal_matrix.hpp"

#include <algorithm>

namespace dynasweep::nets {
namespace {

/// This many unit pairs are formed at once. They stay in the second cache level.
constexpr std::size_t panel_rows = 136;

}  // namespace

NormalMatrix::Pairs::Pairs(std::size_t first_row, std::size_t count, std::size_t other_row,
                           std::size_t other_count)
    : others(other_count), indices(count * other_count) {
  const bool symmetric = first_row == other_row;
  for (std::size_t one = 0; one < count; ++one) {
    for (std::size_t other = 0; other < others; ++other) {
      if (symmetric && other < one) {
        indices[one * others + other] = indices[other * others + one];
        continue;
      }
      indices[one * others + other] = static_cast<std::uint32_t>(rows.size());
      rows.push_back(
          {static_cast<std::uint32_t>(first_row + one), static_cast<std::uint32_t>(other_row + other)});
    }
  }
}

NormalMatrix::NormalMatrix(const Architecture& architecture)
    : architecture_(architecture),
      last_hidden_(architecture.layers().size() - 2),
      weight_row_(architecture.rows()),
      slope_row_(weight_row_ + 1),
      values_(signal_row(last_hidden_ > 0 ? last_hidden_ + 1 : 0, 0)),
      unit_pairs_(panel_rows),
      input_pairs_(optim::resident_rows) {
  for (std::size_t later = 0; later < architecture.layers().size(); ++later) {
    for (std::size_t earlier = 0; earlier <= later; ++earlier) parts_.push_back(make_part(earlier, later));
  }
}

std::size_t NormalMatrix::signal_row(std::size_t layer, std::size_t output) const {
  const auto& layers = architecture_.layers();
  std::size_t row = slope_row_ + layers[last_hidden_].units;
  for (std::size_t before = 0; before < layer; ++before) row += layers[before].units * layers.back().units;
  return row + output * layers[layer].units;
}

NormalMatrix::Part NormalMatrix::make_part(std::size_t earlier, std::size_t later) const {
  const Layer& one = architecture_.layers()[earlier];
  const Layer& other = architecture_.layers()[later];
  const std::size_t outputs = architecture_.output().units;
  const std::size_t ones_row = architecture_.output().output_row() - 1;
  const bool to_output = later > last_hidden_;
  const auto unit_pairs = [&]() -> Pairs {
    if (earlier > last_hidden_) return {ones_row, 1, ones_row, 1};
    if (earlier == last_hidden_) {
      return {slope_row_, one.units, to_output ? ones_row : slope_row_, to_output ? 1 : one.units};
    }
    if (to_output) return {signal_row(earlier, 0), one.units * outputs, ones_row, 1};
    return {signal_row(earlier, 0), one.units, signal_row(later, 0), other.units};
  };
  return {.earlier = earlier,
          .later = later,
          .units = unit_pairs(),
          .inputs = {one.input_row, one.inputs, other.input_row, other.inputs},
          .terms = earlier < last_hidden_ && !to_output ? outputs : 1};
}

double NormalMatrix::products_per_example(const Architecture& architecture) {
  const std::vector<Layer>& layers = architecture.layers();
  std::size_t products = 0;
  for (std::size_t index = 0; index + 1 < layers.size(); ++index) {
    const Layer& layer = layers[index];
    const std::size_t own = layer.units * layer.inputs;
    const std::size_t later = architecture.weight_count() - layers[index + 1].first_weight;
    products += (layer.units + 1) * (layer.inputs + 1) * own / 4;
    products += own * (index + 2 == layers.size() ? layers.back().inputs : later);
  }
  return static_cast<double>(products);
}

void NormalMatrix::fill_signals(std::span<const double> weights, Strip* rows) const {
  const Layer& output = architecture_.output();
  const std::size_t units = output.inputs - 1;
  for (std::size_t unit = 0; unit < units; ++unit) {
    rows[slope_row_ + unit] = slope(architecture_.activation(), rows[output.input_row + unit]);
  }
  if (last_hidden_ == 0) return;
  for (std::size_t k = 0; k < output.units; ++k) {
    Strip* signal = rows + signal_row(last_hidden_, k);
    for (std::size_t unit = 0; unit < units; ++unit) {
      signal[unit] = rows[slope_row_ + unit] * weights[output.first_weight + k * output.inputs + unit];
    }
    for (std::size_t layer = last_hidden_; layer > 0; --layer) {
      architecture_.back_one_layer(weights, layer, rows, rows + signal_row(layer, k),
                                   rows + signal_row(layer - 1, k));
    }
  }
}

void NormalMatrix::form_unit_pairs(const Part& part, std::size_t first, std::size_t count,
                                   std::size_t strips) {
  const std::size_t one_stride = architecture_.layers()[part.earlier].units;
  const std::size_t other_stride = architecture_.layers()[part.later].units;
  for (std::size_t strip = 0; strip < strips; ++strip) {
    const Strip* rows = values_.strip(strip);
    const Strip weight = rows[weight_row_];
    for (std::size_t pair = 0; pair < count; ++pair) {
      const auto [one, other] = part.units.rows[first + pair];
      Strip sum = rows[one] * rows[other];
      for (std::size_t k = 1; k < part.terms; ++k) {
        sum = sum + rows[one + k * one_stride] * rows[other + k * other_stride];
      }
      unit_pairs_.strip(strip)[pair] = sum * weight;
    }
  }
}

void NormalMatrix::accumulate(Part& part, std::size_t strips, const StopFlag& stop) {
  const std::size_t unit_count = part.units.rows.size();
  const std::size_t input_count = part.inputs.rows.size();
  for (std::size_t first = 0; first < unit_count; first += panel_rows) {
    stop.throw_if_requested();
    const std::size_t height = std::min(panel_rows, unit_count - first);
    form_unit_pairs(part, first, height, strips);
    for (std::size_t column = 0; column < input_count; column += optim::resident_rows) {
      const std::size_t width = std::min(optim::resident_rows, input_count - column);
      for (std::size_t pair = 0; pair < width; ++pair) {
        const auto [one, other] = part.inputs.rows[column + pair];
        for (std::size_t strip = 0; strip < strips; ++strip) {
          input_pairs_.strip(strip)[pair] = values_.strip(strip)[one] * values_.strip(strip)[other];
        }
      }
      optim::add_dot_products(unit_pairs_.rows(0, height), input_pairs_.rows(0, width), strips,
                              &part.sums[first * input_count + column], input_count);
    }
  }
}

std::pair<const double*, double> NormalMatrix::sums_of(const Part& part, std::span<const double> weights,
                                                       std::size_t unit, std::size_t other) const {
  const auto at = [&](std::size_t pair) { return &part.sums[pair * part.inputs.rows.size()]; };
  const Layer& output = architecture_.output();
  const auto output_weight = [&](std::size_t k, std::size_t from) {
    return weights[output.first_weight + k * output.inputs + from];
  };
  const bool to_output = part.later > last_hidden_;
  if (part.earlier > last_hidden_) return {at(0), unit == other ? 1 : 0};
  if (part.earlier < last_hidden_) {
    const std::size_t units = architecture_.layers()[part.earlier].units;
    return {at(to_output ? other * units + unit : part.units.index(unit, other)), 1};
  }
  if (to_output) return {at(unit), output_weight(other, unit)};
  double factor = 0;
  for (std::size_t k = 0; k < output.units; ++k) factor += output_weight(k, unit) * output_weight(k, other);
  return {at(part.units.index(unit, other)), factor};
}

void NormalMatrix::scatter(const Part& part, std::span<const double> weights, std::span<double> lower) const {
  const Layer& earlier = architecture_.layers()[part.earlier];
  const Layer& later = architecture_.layers()[part.later];
  for (std::size_t unit = 0; unit < earlier.units; ++unit) {
    for (std::size_t other = part.earlier == part.later ? unit : 0; other < later.units; ++other) {
      const auto [sums, factor] = sums_of(part, weights, unit, other);
      for (std::size_t input = 0; input < earlier.inputs; ++input) {
        const std::size_t column = earlier.first_weight + unit * earlier.inputs + input;
        double* target = &lower[column * weights.size() + later.first_weight + other * later.inputs];
        for (std::size_t j = 0; j < later.inputs; ++j) target[j] = factor * sums[part.inputs.index(input, j)];
      }
    }
  }
}

void NormalMatrix::compute(std::span<const double> weights, const Dataset& data, const Examples& examples,
                           std::span<double> lower, const StopFlag& stop) {
  for (Part& part : parts_) part.sums.assign(part.units.rows.size() * part.inputs.rows.size(), 0);
  const auto fill = [&](std::size_t strip, Strip* rows) {
    data.load_inputs(examples, strip, rows);
    architecture_.forward(weights, rows);
    rows[weight_row_] = examples.weights_of(strip);
    fill_signals(weights, rows);
  };
  values_.sweep(examples, stop, fill, [&](std::size_t /*first*/, std::size_t strips) {
    for (Part& part : parts_) accumulate(part, strips, stop);
  });
  for (const Part& part : parts_) scatter(part, weights, lower);
}

}  // namespace dynasweep::nets
