#include "archive/probe_job.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

#include <fmt/format.h>

#include "dynasweep/core/stopwatch.hpp"
#include "dynasweep/jobs/builtin.hpp"

namespace dynasweep::test {
namespace {

class ProbeJob final : public Job {
 public:
  explicit ProbeJob(ProbeVersion version) : version_(version) {}

  JobInfo info() const override {
    JobInfo info{.kind = "probe", .summary = "for tests", .stochastic = true};
    if (version_ >= ProbeVersion::second)
      info.revision_notes.push_back({++info.revision, "it has a new method", {"throw_above"}});
    if (version_ >= ProbeVersion::third) info.revision_notes.push_back({++info.revision, "it was wrong"});
    return info;
  }

  std::vector<SettingSpec> settings(const Subject& /*subject*/) const override {
    std::vector<SettingSpec> specs{
        {"pause", SettingType::real, "", 0.0},
        {"length", SettingType::integer, "", 3.0},
        {"throw_above", SettingType::real, "", version_ >= ProbeVersion::second ? 1e12 : 1e9},
        {"tag", SettingType::integers, "", Numbers{1, 2}}};
    if (version_ == ProbeVersion::with_scale)
      specs.push_back({.name = "scale", .fallback = 1.0, .implied = 1.0});
    if (version_ >= ProbeVersion::second)
      specs.push_back({.name = "method", .type = SettingType::word, .fallback = "auto", .implied = "old"});
    return specs;
  }

  Array predict(const StoredTask& task, const PredictRequest& /*request*/) const override {
    return {{"scale"}, {task.settings.real("scale")}};
  }

  Outputs outputs(const Subject& /*subject*/, const Settings& settings) const override {
    const std::size_t length = settings.count("length");
    Outputs outputs{.columns = {{"value"}, {"parity", ColumnType::label, "", {"even", "odd"}}},
                    .arrays = {{"ramp", "", {"i", "y"}, length}, {"square", "", {"y"}, length, false}}};
    if (length > 5) outputs.columns.push_back({"extra"});
    outputs.descriptions.set("shape", fmt::format(R"("{}", \ long)", length));
    return outputs;
  }

  Demand demand(const Subject& /*subject*/, const Settings& settings) const override {
    return {.seconds = 1e-6 + settings.real("pause"), .memory_bytes = 8 * settings.real("length")};
  }

  Settings pilot(const Subject& /*subject*/, const Settings& settings) const override {
    Settings brief = settings;
    brief.set("pause", std::min(settings.real("pause"), 0.1));
    return brief;
  }

  void run(const Batch& batch, Records& records) const override {
    for_each_task(batch, records, [&](std::size_t row) {
      pause(batch);
      const double parameter = batch.points[row].parameters[1];
      if (parameter > batch.settings.real("throw_above"))
        throw std::runtime_error(fmt::format("{} is too high", parameter));
      const std::uint64_t bits = batch.ids[row].low >> 12;
      const auto value = static_cast<double>(bits);
      records.set(row, "value", value);
      records.set(row, "parity", static_cast<double>(bits % 2));
      if (batch.settings.count("length") > 5) records.set(row, "extra", -value);
      Numbers ramp;
      // Some tasks leave part of their room empty.
      for (std::size_t i = bits % 2; i < batch.settings.count("length"); ++i) {
        ramp.insert(ramp.end(), {static_cast<double>(i), value + static_cast<double>(i)});
      }
      records.store(row, "ramp", ramp);
      records.store(row, "square", {value * value});
      return parameter < 0 ? Status::not_converged : Status::ok;
    });
  }

 private:
  static void pause(const Batch& batch) {
    const double seconds = batch.settings.real("pause");
    for (const Stopwatch watch; watch.seconds() < seconds;) {
      batch.stop.throw_if_requested();
      std::this_thread::sleep_for(std::chrono::duration<double>(std::min(seconds, 0.02)));
    }
  }

  ProbeVersion version_;
};

std::string content_of(const ResultStore& store, const StoredJob& job, const Frame& frame, std::size_t row) {
  std::string content;
  for (const Column& column : frame.columns) {
    const double value = column.values[row];
    if (column.spec.name == "seconds" || std::isnan(value)) continue;
    const bool is_label = column.spec.type == ColumnType::label;
    content += fmt::format(
        "{}={} ", column.spec.name,
        is_label ? column.spec.labels.at(static_cast<std::size_t>(value)) : fmt::format("{}", value));
  }
  for (const std::string& name : job.arrays) {
    const Array array = store.array(job, row, name);
    if (array.rows() > 0)
      content += fmt::format("{}={} ", name, digest_of(std::as_bytes(std::span(array.values))).hex());
  }
  return content;
}

}  // namespace

Catalogue probe_catalogue(ProbeVersion version) {
  Catalogue catalogue = builtin_catalogue();
  catalogue.jobs.push_back(std::make_shared<ProbeJob>(version));
  return catalogue;
}

Snapshots snapshots_of(const std::filesystem::path& archive, archive::Scope scope) {
  const auto store = archive::open_archive(archive, scope);
  Snapshots snapshots;
  for (const StoredJob& job : store->jobs()) {
    Words names;
    for (const ColumnSpec& column : job.columns) names.push_back(column.name);
    const Frame frame = store->read(job, names);
    for (std::size_t row = 0; row < frame.rows(); ++row) {
      if (frame.at("status").values[row] == static_cast<double>(Status::pending)) continue;
      snapshots[frame.tasks[row].hex()] = {content_of(*store, job, frame, row),
                                           frame.at("seconds").values[row]};
    }
  }
  return snapshots;
}

bool same_results(const Snapshots& a, const Snapshots& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const auto& one, const auto& other) {
    return one.first == other.first && one.second.content == other.second.content;
  });
}

bool keeps_rows(const Snapshots& whole, const Snapshots& part) {
  return std::all_of(part.begin(), part.end(), [&](const auto& row) {
    return whole.contains(row.first) && whole.at(row.first) == row.second;
  });
}

}  // namespace dynasweep::test
