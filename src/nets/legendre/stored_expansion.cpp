#include "dynasweep/nets/legendre/stored_expansion.hpp"

#include "nets/predictor/stored_weights.hpp"

namespace dynasweep::nets {

ArraySpec expansion_weights_spec(const Words& variables, std::size_t terms) {
  Words columns{"parent", "input", "degree"};
  for (const std::string& variable : variables) columns.push_back(variable + "_weight");
  return {"weights", "for each term: the earlier term and the polynomial that it multiplies, and its weights",
          columns, terms};
}

std::vector<double> weight_rows(const Expansion& expansion) {
  std::vector<double> rows;
  const std::vector<Term>& terms = expansion.terms();
  for (std::size_t index = 0; index < terms.size(); ++index) {
    add_place(rows, {terms[index].parent, terms[index].input, terms[index].degree});
    for (std::size_t at = index; at < expansion.weights.size(); at += terms.size())
      rows.push_back(expansion.weights[at]);
  }
  return rows;
}

Expansion read_expansion(const Array& weights, Expansion expansion) {
  const std::size_t terms = expansion.terms().size();
  require_weights(weights, terms, expansion.weights.size());
  for (std::size_t at = 0; at < expansion.weights.size(); ++at) {
    expansion.weights[at] = weights.row(at % terms)[place_columns + at / terms];
  }
  return expansion;
}

}  // namespace dynasweep::nets
