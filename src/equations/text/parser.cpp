// The grammar of formulas. Spirit is slow to compile, so it stays within this file.

#include <algorithm>

#include <boost/spirit/home/x3.hpp>
#include <fmt/format.h>

#include "dynasweep/core/text.hpp"
#include "dynasweep/equations/expression.hpp"
#include "limits.hpp"
#include "syntax.hpp"

namespace dynasweep::equations {
namespace {

namespace x3 = boost::spirit::x3;

/// Receives what the grammar recognises. The grammar never backtracks over anything that it has reported.
class Builder {
 public:
  explicit Builder(const Formula& formula) : formula_(formula) {}

  Postfix take() { return std::move(tokens_); }

  void push(Token token) {
    if (tokens_.size() == limit::tokens) {
      fail(formula_.text.data(),
           fmt::format("the formula passes the limit of {} numbers, names and operators", limit::tokens));
    }
    tokens_.push_back(token);
  }

  void number(std::string_view text) {
    const std::optional<double> value = parse_number(text);
    if (!value) fail(text.data(), "this number is out of the range of double precision");
    push({.number = *value});
  }

  void name(std::string_view text) { push({.op = Op::variable, .name = text}); }

  void descend(std::string_view rest) {
    if (++depth_ > limit::nesting) {
      fail(rest.data(),
           fmt::format("the formula is nested deeper than the limit of {} levels", limit::nesting));
    }
  }
  void ascend(std::string_view /*rest*/) { --depth_; }

  void open(std::string_view bracket) { brackets_.push_back({bracket.data()}); }
  void next_argument(std::string_view /*comma*/) { ++brackets_.back().arguments; }
  void close_group(std::string_view /*bracket*/) { brackets_.pop_back(); }

  /// The function's name went in as a value, since only the bracket shows what it is.
  void open_call(std::string_view bracket) {
    brackets_.push_back({bracket.data(), tokens_.back().name});
    tokens_.pop_back();
  }

  void close_call(std::string_view /*bracket*/) {
    const Bracket call = brackets_.back();
    brackets_.pop_back();
    Words names;
    for (const Function& function : functions()) {
      names.emplace_back(function.name);
      if (function.name != call.function) continue;
      const std::size_t wanted = operand_count(function.op);
      if (call.arguments != wanted) {
        fail(call.function.data(), fmt::format("'{}' takes {} argument{}, not {}", function.name, wanted,
                                               wanted == 1 ? "" : "s", call.arguments));
      }
      return push({.op = function.op});
    }
    const std::string_view shown = call.function.substr(0, limit::name_length);
    fail(call.function.data(),
         fmt::format("unknown function '{}' (a product needs '*'){}", shown, suggestion(shown, names)));
  }

  void lacks_value(std::string_view rest) {
    if (rest.empty()) fail(rest.data(), "the formula ends where a value should follow");
    fail(rest.data(), fmt::format("expected a number, a name or '(', but found {}", first_character(rest)));
  }

  /// Something other than an operator follows a value.
  void lacks_operator(std::string_view rest) {
    if (rest.empty()) fail(brackets_.back().position, "this bracket is never closed; a ')' is missing");
    if (rest[0] == ')') fail(rest.data(), "this bracket closes nothing; a '(' is missing");
    fail(rest.data(), fmt::format("expected an operator such as '*', but found {}", first_character(rest)));
  }

 private:
  struct Bracket {
    const char* position;
    std::string_view function;
    std::size_t arguments = 1;
  };

  static std::string first_character(std::string_view text) {
    const auto continues = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; };
    const std::string_view character(text.begin(), std::find_if_not(text.begin() + 1, text.end(), continues));
    return fmt::format("'{}'{}", character, character.size() > 1 ? ", which is not ASCII" : "");
  }

  [[noreturn]] void fail(const char* position, const std::string& cause) const {
    throw FormulaError(formula_.name, static_cast<std::size_t>(position - formula_.text.data()), cause);
  }

  const Formula& formula_;
  Postfix tokens_;
  std::vector<Bracket> brackets_;
  std::size_t depth_ = 0;
};

using Report = void (Builder::*)(std::string_view);

/// Reports the text that the parser matches.
template <class Parser>
auto on(const Parser& parser, Report report) {
  return x3::raw[parser][([report](auto& context) {
    const auto& match = x3::_attr(context);
    (x3::get<Builder>(context).*report)({match.begin(), match.end()});
  })];
}

/// Always matches, and reports the text that is left.
auto here(Report report) {
  return x3::eps[([report](auto& context) {
    const auto& rest = x3::_where(context);
    (x3::get<Builder>(context).*report)({rest.begin(), rest.end()});
  })];
}

auto push(Op op) {
  return [op](auto& context) { x3::get<Builder>(context).push({.op = op}); };
}

// Spirit's character classes assert on bytes beyond ASCII, so these are ranges.
const auto blank = x3::char_(" \t\r\n");
const auto digit = x3::char_('0', '9');
const auto greek_letter = (x3::lit('\xCE') | '\xCF') >> x3::char_('\x80', '\xBF');
const auto letter = x3::char_('a', 'z') | x3::char_('A', 'Z') | '_' | greek_letter;
const auto name = x3::lexeme[x3::omit[letter >> *(letter | digit)]];
const auto exponent = x3::char_("eE") >> -x3::char_("+-") >> +digit;
const auto number = x3::lexeme[x3::omit[((+digit >> -('.' >> *digit)) | ('.' >> +digit)) >> -exponent]];

const x3::rule<class Sum> sum = "sum";
const x3::rule<class Signed> signed_power = "signed power";

const auto group = on(x3::lit('('), &Builder::open) >> sum >>
                   (on(x3::lit(')'), &Builder::close_group) | here(&Builder::lacks_operator));
const auto call = on(x3::lit('('), &Builder::open_call) >> sum % on(x3::lit(','), &Builder::next_argument) >>
                  (on(x3::lit(')'), &Builder::close_call) | here(&Builder::lacks_operator));
const auto value =
    on(number, &Builder::number) | (on(name, &Builder::name) >> -call) | group | here(&Builder::lacks_value);
// A power binds tighter than the sign before it, and groups to the right.
const auto power = value >> -((x3::lit("**") | '^') >> signed_power)[push(Op::power)];
const auto signed_power_def = here(&Builder::descend) >>
                              (('-' >> signed_power)[push(Op::negate)] | ('+' >> signed_power) | power) >>
                              here(&Builder::ascend);
const auto product = signed_power >>
                     *(('*' >> signed_power)[push(Op::multiply)] | ('/' >> signed_power)[push(Op::divide)]);
const auto sum_def = product >> *(('+' >> product)[push(Op::add)] | ('-' >> product)[push(Op::subtract)]);

BOOST_SPIRIT_DEFINE(sum, signed_power)

}  // namespace

Postfix parse(const Formula& formula) {
  Builder builder(formula);
  const char* first = formula.text.data();
  const char* const last = first + formula.text.size();
  x3::phrase_parse(first, last, x3::with<Builder>(builder)[sum], blank);
  if (first != last) builder.lacks_operator({first, last});
  return builder.take();
}

bool is_name(std::string_view text) {
  const char* first = text.data();
  return x3::parse(first, first + text.size(), name >> x3::eoi);
}

}  // namespace dynasweep::equations
