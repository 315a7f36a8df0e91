// Between YAML text and the tree. It listens to yaml-cpp's events, because yaml-cpp's own tree accepts a key
// twice, ignores merge keys and puts no bound on aliases.

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/null.h>
#include <yaml-cpp/parser.h>

#include "config/limits.hpp"
#include "config/text_file.hpp"
#include "config/yaml/tree.hpp"

namespace dynasweep::config {
namespace {

/// In nodes, of which a long scalar counts as several.
std::size_t weight_of(const Node& node) {
  std::size_t weight = 1 + node.text.size() / sizeof(Node);
  for (const Node& key : node.keys) weight += weight_of(key);
  for (const Node& item : node.items) weight += weight_of(item);
  return weight;
}

void refuse_repeated_keys(const Node& mapping) {
  std::map<std::string_view, std::size_t> lines;
  for (const Node& key : mapping.keys) {
    const auto [first, is_new] = lines.try_emplace(key.scalar("a key"), key.line);
    if (!is_new) {
      key.fail(fmt::format("the key {} appears twice, on line {} and on line {}", cited(key.text),
                           first->second, key.line));
    }
  }
}

/// A mapping's own keys win over merged ones, and earlier sources over later ones.
void apply_merge_key(Node& mapping) {
  const Node* merge = mapping.find("<<");
  if (merge == nullptr) return;
  const auto index = merge - mapping.items.data();
  const Node sources = std::move(mapping.items[static_cast<std::size_t>(index)]);
  mapping.keys.erase(mapping.keys.begin() + index);
  mapping.items.erase(mapping.items.begin() + index);

  std::set<std::string> present;
  for (const Node& key : mapping.keys) present.insert(key.text);
  for (const Node& source : sources.one_or_more("'<<'")) {
    source.expect_mapping("what '<<' merges");
    for (std::size_t i = 0; i < source.keys.size(); ++i) {
      if (!present.insert(source.keys[i].text).second) continue;
      mapping.keys.push_back(source.keys[i]);
      mapping.items.push_back(source.items[i]);
    }
  }
}

std::string too_deep() { return fmt::format("nested deeper than the limit of {} levels", limit::nesting); }

class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::shared_ptr<const SourceFile> source) : source_(std::move(source)) {
    root_ = node_at(YAML::Mark(), Node::Kind::empty);
  }

  Node take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Node node = node_at(mark, Node::Kind::empty);
    // yaml-cpp places an absent value at whatever follows it.
    if (awaits_value()) node.line = open_.back().node.keys.back().line;
    complete(std::move(node), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const Node alias = node_at(mark, Node::Kind::empty);
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) alias.fail("an alias stands inside the value that it names");
    charge(weight_of(found->second), alias);
    complete(found->second, YAML::NullAnchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = node_at(mark, Node::Kind::scalar);
    node.text = value;
    complete(std::move(node), anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(node_at(mark, Node::Kind::list), anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(node_at(mark, Node::Kind::mapping), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override {
    refuse_repeated_keys(open_.back().node);
    apply_merge_key(open_.back().node);
    close();
  }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
  };

  Node node_at(const YAML::Mark& mark, Node::Kind kind) const {
    return {.kind = kind,
            .source = source_,
            .line = static_cast<std::size_t>(mark.line + 1),
            .column = static_cast<std::size_t>(mark.column + 1)};
  }

  bool awaits_value() const {
    return !open_.empty() && open_.back().node.keys.size() > open_.back().node.items.size();
  }

  void charge(std::size_t nodes, const Node& at) {
    nodes_ += nodes;
    if (nodes_ > limit::yaml_nodes) {
      at.fail(fmt::format("with its aliases written out, the study passes the limit of {} values",
                          limit::yaml_nodes));
    }
  }

  void open(Node node, YAML::anchor_t anchor) {
    if (open_.size() == limit::nesting) {
      node.fail(too_deep());
    }
    open_.push_back({std::move(node), anchor});
  }

  void close() {
    Open last = std::move(open_.back());
    open_.pop_back();
    complete(std::move(last.node), last.anchor);
  }

  void complete(Node node, YAML::anchor_t anchor) {
    charge(1, node);
    if (anchor != YAML::NullAnchor) {
      charge(weight_of(node), node);
      anchors_[anchor] = node;
    }
    if (!open_.empty()) {
      Node& parent = open_.back().node;
      (parent.is_mapping() && !awaits_value() ? parent.keys : parent.items).push_back(std::move(node));
    } else if (root_.kind == Node::Kind::empty) {
      root_ = std::move(node);
    } else if (node.kind != Node::Kind::empty) {
      node.fail("a second YAML document starts here, but a file holds one study");
    }
  }

  std::shared_ptr<const SourceFile> source_;
  Node root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t nodes_ = 0;
};

/// Without a byte-order mark, and with the one line end that yaml-cpp does not know replaced.
std::string tidied(std::string_view given) {
  std::string text(without_byte_order_mark(given));
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  return text;
}

/// yaml-cpp scans all that is in brackets before its first event, and takes 200 bytes for each bracket. This
/// count is blind to quotes and comments, so it leaves a wide margin.
void refuse_bracket_flood(const SourceFile& source) {
  constexpr std::size_t margin = 100;
  std::size_t depth = 0;
  std::size_t line = 1;
  for (const char letter : source.text) {
    if (letter == '\n') ++line;
    if ((letter == ']' || letter == '}') && depth > 0) --depth;
    if ((letter == '[' || letter == '{') && ++depth > margin * limit::nesting)
      throw InputError({source.name, line}, too_deep());
  }
}

/// yaml-cpp's messages do not name the causes that an editor does not show.
std::string invisible_cause(const std::string& text, std::size_t line) {
  std::istringstream lines(text);
  std::string current;
  for (std::size_t number = 1; number <= line + 1 && std::getline(lines, current); ++number) {
    const std::string_view content = std::string_view(current).substr(0, current.find('#'));
    if (content.find('\t') < content.find_first_not_of(" \t"))
      return fmt::format("; line {} is indented with a tab, but YAML needs spaces", number);
    if (content.find("\u00A0") != std::string_view::npos)
      return fmt::format("; line {} has a no-break space, but YAML needs plain ones", number);
  }
  return "";
}

void emit(YAML::Emitter& out, const Node& node, std::size_t depth) {
  if (node.is_mapping()) {
    out << (depth > 2 || node.find("from") != nullptr ? YAML::Flow : YAML::Block) << YAML::BeginMap;
    for (std::size_t i = 0; i < node.keys.size(); ++i) {
      out << YAML::Key << node.keys[i].text << YAML::Value;
      emit(out, node.items[i], depth + 1);
    }
    out << YAML::EndMap;
  } else if (node.is_list()) {
    const bool is_flat =
        std::all_of(node.items.begin(), node.items.end(), [](const Node& item) { return item.is_scalar(); });
    out << (depth > 1 || is_flat ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
    for (const Node& item : node.items) emit(out, item, depth + 1);
    out << YAML::EndSeq;
  } else if (node.is_scalar()) {
    out << node.text;
  } else {
    out << YAML::Null;
  }
}

}  // namespace

Node parse_yaml(std::string_view text, std::string file_name) {
  const auto source = std::make_shared<const SourceFile>(SourceFile{std::move(file_name), tidied(text)});
  refuse_bracket_flood(*source);
  TreeBuilder builder(source);
  std::istringstream stream(source->text);
  try {
    YAML::Parser parser(stream);
    // A closing "---" makes an empty document. After a stray comma yaml-cpp finds such documents for ever.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents == 3) throw InputError({source->name}, "not valid YAML: stray text outside the study");
    }
  } catch (const YAML::Exception& error) {
    const Location where{source->name, static_cast<std::size_t>(error.mark.line + 1),
                         static_cast<std::size_t>(error.mark.column + 1)};
    throw InputError(where, "not valid YAML: " + error.msg + invisible_cause(source->text, where.line));
  }
  return builder.take_root();
}

std::string format_yaml(const Node& document) {
  YAML::Emitter out;
  emit(out, document, 0);
  return std::string(out.c_str()) + '\n';
}

}  // namespace dynasweep::config
