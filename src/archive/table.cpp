#include "table.hpp"

#include <stdexcept>

#include "dynasweep/core/words.hpp"
#include "dynasweep/sweep/task_id.hpp"
#include "settings_json.hpp"

namespace dynasweep::archive {
namespace {

using hdf5::Field;

/// By ColumnType.
const Words column_type_names{"real", "integer", "label"};

// The archive's own fields have a dot in their names, which keeps them apart from a system's.
std::vector<Field> input_fields(const TableInfo& info) {
  std::vector<Field> fields{{"task", Field::Type::pair},
                            {"settings.index", Field::Type::natural},
                            {"repeat", Field::Type::natural}};
  for (const std::string& name : info.parameters) fields.push_back({name});
  for (const std::string& name : info.initial_columns) fields.push_back({name});
  return fields;
}

std::vector<Field> result_fields(const TableInfo& info) {
  std::vector<Field> fields{
      {"row.checksum", Field::Type::natural}, {"status", Field::Type::label, status_names()}, {"seconds"}};
  for (const ColumnSpec& column : info.columns) {
    fields.push_back({column.name});
    if (column.type != ColumnType::label) continue;
    fields.back().type = Field::Type::label;
    fields.back().labels = column.labels;
    fields.back().labels.insert(fields.back().labels.begin(), "(none)");
  }
  for (const ArrayInfo& array : info.arrays) {
    fields.push_back({array.name + ".first", Field::Type::natural});
    fields.push_back({array.name + ".rows", Field::Type::integer});
    fields.push_back({array.name + ".checksum", Field::Type::natural});
  }
  return fields;
}

void write_variants(AttributeWriter& attributes, const std::vector<Variant>& variants) {
  Words settings;
  Words descriptions;
  for (const Variant& variant : variants) {
    settings.push_back(to_json(variant.settings));
    descriptions.push_back(to_json(variant.descriptions));
  }
  attributes.words("settings", settings);
  attributes.words("descriptions", descriptions);
}

std::vector<Variant> read_variants(const AttributeReader& attributes) {
  const Words descriptions = attributes.words("descriptions");
  std::vector<Variant> variants;
  for (const std::string& settings : attributes.words("settings")) {
    variants.push_back({settings_from_json(settings), settings_from_json(descriptions.at(variants.size()))});
  }
  return variants;
}

void write_columns(AttributeWriter& attributes, const std::vector<ColumnSpec>& columns) {
  Words names;
  Words types;
  Words help;
  for (const ColumnSpec& column : columns) {
    names.push_back(column.name);
    types.push_back(column_type_names[static_cast<std::size_t>(column.type)]);
    help.push_back(column.help);
    if (column.type == ColumnType::label) attributes.words(column.name + ".labels", column.labels);
  }
  attributes.words("columns", names);
  attributes.words("column_types", types);
  attributes.words("column_help", help);
}

std::vector<ColumnSpec> read_columns(const AttributeReader& attributes) {
  const Words types = attributes.words("column_types");
  const Words help = attributes.words("column_help");
  std::vector<ColumnSpec> columns;
  for (const std::string& name : attributes.words("columns")) {
    const std::size_t type = index_of(column_type_names, types.at(columns.size()));
    ColumnSpec column{name, static_cast<ColumnType>(type), help.at(columns.size())};
    if (column.type == ColumnType::label) column.labels = attributes.words(name + ".labels");
    columns.push_back(std::move(column));
  }
  return columns;
}

void create_arrays(hid_t group, AttributeWriter& attributes, const std::vector<ArrayInfo>& arrays) {
  const hdf5::Handle folder = hdf5::create_group(group, "arrays");
  Words names;
  for (const ArrayInfo& array : arrays) {
    std::vector<Field> fields;
    for (const std::string& column : array.columns) fields.push_back({column});
    // h5repack fails on an empty dataset.
    hdf5::Dataset::create(folder, array.name, hdf5::record_type(fields),
                          std::max<std::uint64_t>(array.rows, 1));
    attributes.words(array.name + ".columns", array.columns);
    names.push_back(array.name);
  }
  attributes.words("arrays", names);
}

void write_refine(AttributeWriter& attributes, const sweep::Refine& refine) {
  if (!refine.is_on()) return;
  // As texts, which have checksums.
  Words sizes;
  Words strides;
  for (const sweep::GridAxis& axis : refine.axes) {
    sizes.push_back(std::to_string(axis.size));
    strides.push_back(std::to_string(axis.stride));
  }
  attributes.words("refine", refine.columns);
  attributes.words("refine_sizes", sizes);
  attributes.words("refine_strides", strides);
}

sweep::Refine read_refine(const AttributeReader& attributes, const TableInfo& info) {
  if (!attributes.has("refine")) return {};
  sweep::Refine refine{attributes.words("refine"), {}};
  const Words strides = attributes.words("refine_strides");
  bool fits = std::ranges::all_of(
      refine.columns, [&](const std::string& name) { return find_named(info.columns, name).has_value(); });
  double cells = 1;
  for (const std::string& size : attributes.words("refine_sizes")) {
    const sweep::GridAxis axis{std::stoull(size), std::stoull(strides.at(refine.axes.size()))};
    fits = fits && axis.stride >= 1 && axis.stride <= axis.size;
    cells *= static_cast<double>(axis.size);
    refine.axes.push_back(axis);
  }
  if (!fits || cells != static_cast<double>(info.rows))
    throw std::runtime_error("the attributes of 'refine' do not fit the job's rows");
  return refine;
}

TableInfo read_info(const AttributeReader& attributes, bool current) {
  return {.name = attributes.text("name"),
          .kind = attributes.text("kind"),
          .current = current,
          .subject = attributes.text("subject"),
          .subject_digest = attributes.text("subject_digest"),
          .equations = attributes.text("equations"),
          .variables = attributes.words("variables"),
          .parameters = attributes.words("parameters"),
          .initial_columns = attributes.words("initial_columns"),
          .variants = read_variants(attributes),
          .columns = read_columns(attributes),
          .arrays = [&] {
            std::vector<ArrayInfo> arrays;
            for (const std::string& name : attributes.words("arrays"))
              arrays.push_back({name, attributes.words(name + ".columns")});
            return arrays;
          }()};
}

}  // namespace

double TableInfo::bytes() const {
  double total =
      static_cast<double>(rows) * static_cast<double>(shape().bytes() + message_bytes + sizeof(Word));
  for (const ArrayInfo& array : arrays)
    total += static_cast<double>(array.rows) * static_cast<double>(array.columns.size() * sizeof(double));
  return total;
}

void Table::create(hid_t group, const TableInfo& info) {
  AttributeWriter attributes(group);
  attributes.text("name", info.name);
  attributes.text("kind", info.kind);
  attributes.count("revision", info.revision);
  attributes.text("implied_settings", to_json(info.implied));
  attributes.text("subject", info.subject);
  attributes.text("subject_digest", info.subject_digest);
  attributes.text("equations", info.equations);
  attributes.words("variables", info.variables);
  attributes.words("parameters", info.parameters);
  attributes.words("initial_columns", info.initial_columns);
  write_variants(attributes, info.variants);
  write_columns(attributes, info.columns);
  write_refine(attributes, info.refine);
  hdf5::Dataset::create(group, "inputs", hdf5::record_type(input_fields(info)), info.rows);
  hdf5::Dataset::create(group, "results", hdf5::record_type(result_fields(info)), info.rows);
  hdf5::Dataset::create(group, "messages", hdf5::text_type(message_bytes), info.rows);
  hdf5::Dataset::create(group, "message_checksums", H5T_NATIVE_UINT64, info.rows);
  create_arrays(group, attributes, info.arrays);
  attributes.write_checksums();
}

Table::Table(hid_t group, const AttributeReader& attributes, bool current,
             std::span<const std::uint64_t> seeds, std::shared_ptr<OverflowReader> overflow)
    : info_(read_info(attributes, current)),
      is_of_first_release_(!attributes.has("revision")),
      inputs_(group, "inputs", info_.shape().input_words() * sizeof(Word)),
      results_(group, "results", info_.shape().result_words() * sizeof(Word)),
      messages_{{group, "messages", message_bytes}},
      overflow_(std::move(overflow)) {
  info_.rows = inputs_.size();
  info_.refine = read_refine(attributes, info_);
  if (hdf5::has_member(group, "message_checksums"))
    messages_.checksums.emplace(group, "message_checksums", sizeof(Word));
  for (ArrayInfo& array : info_.arrays) {
    array.rows =
        arrays_.emplace_back(group, "arrays/" + array.name, array.columns.size() * sizeof(double)).size();
  }
  if (!is_of_first_release_) {
    info_.revision = static_cast<unsigned>(attributes.count("revision"));
    info_.implied = settings_from_json(attributes.text("implied_settings"));
  } else {
    info_.revision = revision_from_ids(seeds);
  }
}

/// Version 0.1 did not store the revision. Its own jobs were at 1, but an extension's can be at any, so this
/// looks for the one that gives the first row its id.
unsigned Table::revision_from_ids(std::span<const std::uint64_t> seeds) const {
  constexpr unsigned highest_tried = 100;
  if (info_.rows == 0) return 1;
  Rows rows = read_row(0);
  const InputRow input = rows.input(0);
  if (input.variant() >= info_.variants.size()) return 1;
  const Numbers point = input.point();
  std::vector<std::optional<std::uint64_t>> seed_or_none{std::nullopt};
  seed_or_none.insert(seed_or_none.end(), seeds.begin(), seeds.end());
  sweep::JobIdentity job{.subject = Digest::from_hex(info_.subject_digest), .kind = info_.kind};
  for (job.revision = 1; job.revision <= highest_tried; ++job.revision) {
    for (const auto& seed : seed_or_none) {
      job.seed = seed;
      const Digest variant = sweep::digest_variant(job, info_.variants[input.variant()].settings);
      if (sweep::task_id(variant, point, input.repeat()) == input.id()) return job.revision;
    }
  }
  return 1;
}

bool Table::is_writable_in_place() const {
  return results_.is_writable_in_place() && messages_.texts.is_writable_in_place() &&
         (!messages_.checksums || messages_.checksums->is_writable_in_place()) &&
         std::all_of(arrays_.begin(), arrays_.end(),
                     [](const auto& array) { return array.is_writable_in_place(); });
}

void Table::read(Rows& rows) const {
  inputs_.read(rows.first, rows.count, rows.inputs.data());
  results_.read(rows.first, rows.count, rows.results.data());
}

Rows Table::read_row(std::uint64_t row) const {
  Rows rows(info_.shape(), row, 1);
  read(rows);
  return rows;
}

std::optional<std::vector<double>> Table::read_array(std::size_t array, const ArrayPlace& place) const {
  if (place.rows == 0) return std::vector<double>();
  std::vector<double> values(place.rows * info_.arrays[array].columns.size());
  if (place.home == ArrayPlace::Home::dataset) {
    read_array_rows(array, place.first, values);
  } else if (!overflow_->read(place.first, values)) {
    return std::nullopt;
  }
  if (array_checksum(values) != place.checksum) return std::nullopt;
  return values;
}

void Table::read_array_rows(std::size_t array, std::uint64_t first, std::span<double> values) const {
  arrays_[array].read(first, values.size() / info_.arrays[array].columns.size(), values.data());
}

Messages Table::read_messages(Rows& rows) const {
  Messages messages;
  for (std::size_t row = 0; row < rows.count; ++row) {
    if (has_message(rows.result(row).status())) messages.add(rows.first + row);
  }
  messages.read(messages_);
  return messages;
}

void Table::write_array(std::size_t array, std::uint64_t first, std::span<const double> values) const {
  arrays_[array].write(first, values.size() / info_.arrays[array].columns.size(), values.data());
}

}  // namespace dynasweep::archive
