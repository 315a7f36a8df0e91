// What the set-up scripts and CMake make of machines that are unlike this one.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/workspace.hpp"

namespace dynasweep::test {
namespace {

using testing::HasSubstr;

TEST(Setup, AsksForXbyakOnlyOnX86) {
  const auto packages_on = [](const std::string& machine) {
    const std::string script =
        fmt::format("set -eu; uname() {{ echo {}; }}; source {}; echo ${{packages[*]}}", machine,
                    shell_word(source_file("scripts/common.sh").string()));
    return Workspace().shell("bash -c " + shell_word(script)).out;
  };
  EXPECT_THAT(packages_on("x86_64"), HasSubstr("libxbyak-dev"));
  EXPECT_THAT(packages_on("aarch64"), testing::AllOf(HasSubstr("cmake"), testing::Not(HasSubstr("xbyak"))));
}

TEST(Setup, RefusesAnHdf5WithoutTheCallsThatWeMake) {
  const Workspace folder;
  folder.write("check.cmake",
               fmt::format("function(find_package)\nendfunction()\nfunction(add_library)\nendfunction()\n"
                           "function(target_link_libraries)\nendfunction()\ninclude([[{}]])\n",
                           source_file("cmake/dependencies.cmake").string()));
  const auto configure_with = [&](const std::string& version) {
    return folder.shell(
        fmt::format("{} -DHDF5_IS_PARALLEL=ON -DHDF5_VERSION={} -P check.cmake", shell_word(CMAKE), version));
  };
  for (const char* version : {"1.10.7", "1.12.1", "1.14.3", "2.0.0"})
    EXPECT_EQ(configure_with(version).exit_code, 0) << version;
  EXPECT_THAT(configure_with("1.10.6").err, HasSubstr("needs HDF5 1.10.7 or later"));
  EXPECT_THAT(configure_with("1.12.0").err, HasSubstr("needs HDF5 1.12.1 or later"));
}

}  // namespace
}  // namespace dynasweep::test
