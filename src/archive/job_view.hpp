#pragma once

#include <map>
#include <set>
#include <vector>

#include "archive_file.hpp"
#include "dynasweep/archive/reader.hpp"

namespace dynasweep::archive {

/// What a reader's tables have in common, which makes their rows comparable.
class ShownTables {
 public:
  void add(const TableInfo& table);

  /// The coordinates of them all, so that a name means one thing in all jobs.
  const Words& taken_names() const { return taken_names_; }
  /// A table's variants gain the settings that only later tables of its kind have, at their implied values.
  /// Where revisions differ they gain the revision, so that no table or figure pools their rows.
  std::vector<Variant> variants_of(const TableInfo& table) const;

 private:
  Words taken_names_;
  /// By kind and subject.
  std::map<std::pair<std::string, std::string>, Settings> implied_;
  /// By kind.
  std::map<std::string, std::set<unsigned>> revisions_;
};

/// Shows tables as one job, row after row. A job has several after a merge, or with its earlier rows.
class JobView {
 public:
  JobView(std::string name, const Table& table, const ShownTables& shown);

  const std::string& name() const { return name_; }

  /// Adds the table, and returns true, if it is of the same job and subject and its columns mean the same.
  bool join(const Table& table, const ShownTables& shown);
  const std::vector<const Table*>& tables() const { return tables_; }
  const Words& taken_names() const { return taken_names_; }
  /// If so it has the column `inferred`, which is 0 until an `Inference` is applied.
  bool is_refined() const;

  StoredJob describe() const;
  /// `job` is this view's description. The columns are `status` and those named.
  Frame read(const StoredJob& job, const Words& names, std::uint64_t first, std::uint64_t count) const;
  /// The same for all rows, one window after another.
  void scan(const StoredJob& job, const Words& names, const std::function<void(Frame&)>& visit) const;
  /// The table that holds a row of the job, and the row's number there.
  std::pair<const Table*, std::uint64_t> locate(std::uint64_t row) const;

 private:
  std::string name_;
  Words taken_names_;
  std::vector<const Table*> tables_;
  /// Of each table, completed so that its rows can be compared with those of the others.
  std::map<const Table*, std::vector<Variant>> variants_;
};

/// The archive's jobs under distinct names, the current ones first.
std::vector<JobView> job_views(const ArchiveFile& file, Scope scope);

}  // namespace dynasweep::archive
