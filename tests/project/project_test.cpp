// The project as a whole: its layers, its shipped studies, its manual and its installed form.

#include <set>
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::vector<fs::path> files_under(const fs::path& folder, std::string_view extension = "") {
  std::vector<fs::path> files;
  if (!fs::exists(folder)) return files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && (extension.empty() || entry.path().extension() == extension))
      files.push_back(entry.path());
  }
  return files;
}

/// Each stretch of text between `open` and the next `close`.
std::vector<std::string> between(const std::string& text, std::string_view open, std::string_view close) {
  std::vector<std::string> found;
  for (std::size_t at = text.find(open); at != std::string::npos; at = text.find(open, at)) {
    at += open.size();
    found.push_back(text.substr(at, text.find(close, at) - at));
  }
  return found;
}

TEST(Layers, DependenciesRunOneWay) {
  const std::map<std::string, std::set<std::string>> may_use{
      {"core", {}},
      {"equations", {}},
      {"dynamics", {"equations"}},
      {"chaos", {"equations", "dynamics"}},
      {"optim", {}},
      {"nets", {"equations", "dynamics", "optim"}},
      {"sweep", {"equations", "dynamics"}},
      {"jobs", {"dynamics", "chaos", "optim", "nets", "sweep", "report"}},
      {"config", {"dynamics", "equations", "sweep"}},
      {"archive", {"sweep"}},
      {"cluster", {"sweep", "archive"}},
      {"report", {"sweep"}},
      {"cli", {"dynamics", "sweep", "jobs", "config", "archive", "cluster", "report"}}};
  const std::map<std::string, std::set<std::string>> users_of{{"<mpi.h>", {"archive", "cluster"}},
                                                              {"<hdf5.h>", {"archive"}},
                                                              {"<yaml-cpp/", {"config"}},
                                                              {"<CLI/", {"cli"}}};

  for (const fs::directory_entry& entry : fs::directory_iterator(source_file("src"))) {
    EXPECT_TRUE(!entry.is_directory() || may_use.contains(entry.path().filename())) << entry.path();
  }
  for (const auto& [module, allowed] : may_use) {
    std::vector<fs::path> files = files_under(source_file(module == "jobs" ? "jobs" : "src/" + module));
    for (const fs::path& header : files_under(source_file("include/dynasweep/" + module)))
      files.push_back(header);
    ASSERT_FALSE(files.empty()) << module;
    for (const fs::path& file : files) {
      const std::string text = read_file(file);
      for (const std::string& used : between(text, "#include \"dynasweep/", "/")) {
        EXPECT_TRUE(used == module || used == "core" || allowed.contains(used)) << file << " uses " << used;
      }
      for (const std::string& header : between(text, "#include \"", "\"")) {
        const std::string folder = header.substr(0, header.find('/'));
        const bool is_public = file.string().starts_with(source_file("include").string());
        EXPECT_TRUE(!may_use.contains(folder) || (folder == module && !is_public))
            << file << " uses the private " << header;
      }
      for (const auto& [library, users] : users_of) {
        EXPECT_TRUE(users.contains(module) || text.find("#include " + library) == std::string::npos)
            << file << " uses " << library;
      }
    }
  }
}

TEST(Studies, EveryShippedOneIsValid) {
  const Workspace folder;
  const auto studies = files_under(source_file("configs"), ".yaml");
  ASSERT_GT(studies.size(), 10);
  for (const fs::path& study : studies) {
    const Finished check = folder.dynasweep("check " + shell_word(study.string()));
    EXPECT_EQ(check.exit_code, 0) << study << check.err;
  }
}

/// Runs a page's `sh` blocks in order, after saving each `yaml` block under the name in its first line.
Finished follow(const std::string& page) {
  const Workspace folder;
  const std::string text = read_file(source_file(page));
  for (const std::string& study : between(text, "```yaml\n# ", "```"))
    folder.write(study.substr(0, study.find('\n')), "# " + study);
  std::string script = fmt::format("set -e\nln -s {} configs\nln -s {} build\nPATH=$PWD/build:$PATH\n",
                                   shell_word(source_file("configs").string()), shell_word(BUILD_DIR));
  script +=
      "export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
      "OMPI_MCA_rmaps_base_oversubscribe=1\n";
  for (const std::string& block : between(text, "```sh\n", "```")) script += block;
  return folder.shell(script);
}

TEST(Manual, TheReadmesCommandsRun) {
  const Finished run = follow("README.md");
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("[32 16 4]"));
}

TEST(Manual, TheTutorialsCommandsRun) {
  const Finished run = follow("docs/tutorial.md");
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("chaotic"));
}

TEST(Manual, TheReferenceIsWhatTheProgramPrints) {
  const Finished reference =
      Workspace().shell(shell_word(source_file("scripts/reference").string()) + " " + program());
  // The layout of the commands' help, which comes first, varies with the version of CLI11.
  const auto jobs_and_systems = [](const std::string& page) { return page.substr(page.find("## Jobs")); };
  EXPECT_EQ(jobs_and_systems(reference.out), jobs_and_systems(read_file(source_file("docs/reference.md"))))
      << "run scripts/reference > docs/reference.md";
}

TEST(Manual, LinksLeadSomewhere) {
  std::vector<fs::path> pages = files_under(source_file("docs"), ".md");
  pages.push_back(source_file("README.md"));
  for (const fs::path& page : pages) {
    for (const std::string& link : between(read_file(page), "](", ")")) {
      EXPECT_TRUE(link.starts_with("http") || fs::exists(page.parent_path() / link.substr(0, link.find('#'))))
          << page << ": " << link;
    }
  }
}

TEST(Install, AProjectOutsideTheTreeAddsASystemAndAJob) {
  const Workspace folder;
  const Finished build =
      folder.shell(fmt::format("{0} --install {1} --prefix prefix && test -f "
                               "prefix/share/man/man1/dynasweep.1 && prefix/bin/dynasweep --version && "
                               "cp -r prefix/share/dynasweep/examples/extension . && "
                               "{0} -S extension -B build -DCMAKE_PREFIX_PATH=$PWD/prefix "
                               "-DCMAKE_CXX_COMPILER={2} && {0} --build build",
                               shell_word(CMAKE), shell_word(BUILD_DIR), shell_word(COMPILER)));
  ASSERT_EQ(build.exit_code, 0) << build.out << build.err;
  const Finished run = folder.shell(
      mpirun(2) + " build/my_sweep run extension/study.yaml -o own.h5 && build/my_sweep table own.h5");
  ASSERT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("periodic"));
  const auto rows = parse_csv(folder.shell("build/my_sweep export own.h5 --job period").out);
  ASSERT_EQ(rows.size(), 3);
  EXPECT_NEAR(rows[1].number("period"), 6.6632868593, 1e-8);

  const auto table =
      parse_csv(folder.shell("build/my_sweep table own.h5 --job period --view frequencies --format csv").out);
  ASSERT_EQ(table.size(), 3);
  EXPECT_EQ(table[1].text("mu"), "1");
  EXPECT_NEAR(table[1].number("frequency"), 1 / 6.6632868593, 1e-9);

  ASSERT_EQ(folder.shell("build/my_sweep plot own.h5 periods -o periods.svg --keep figure").exit_code, 0);
  std::string points = "# mu period\n";
  for (const CsvRow& row : rows) points += row.text("mu") + " " + row.text("period") + "\n";
  EXPECT_EQ(read_file(folder.path("figure/data1.txt")), points);

  ASSERT_EQ(folder.shell("build/my_sweep report own.h5 -o own.html").exit_code, 0);
  const std::string page = read_file(folder.path("own.html"));
  for (const char* part : {"period: periods and frequencies", "alt=\"periods\"",
                           "Each orbit was integrated to t = 100, and its period"})
    EXPECT_TRUE(page.find(part) != std::string::npos) << part;

  // A program without the job still shows its results, with the general tables and figures.
  EXPECT_THAT(folder.output_of("table own.h5"), HasSubstr("period: each task"));
  folder.output_of("report own.h5 -o plain.html");
  EXPECT_TRUE(read_file(folder.path("plain.html")).find("alt=\"map\"") != std::string::npos);
}

}  // namespace
}  // namespace dynasweep::test
