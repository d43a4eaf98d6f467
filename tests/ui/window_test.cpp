// The program in a real window, on an X server of the test's own.
#include <fmt/format.h>

#include <cstdlib>

#include "engine/core/files.h"
#include "tests/ui/user.h"

namespace texelscope::test {
namespace {

TEST(ARealWindow, TakesKeysSurvivesAKillRestsAndQuits) {
  const Scratch scratch;
  const std::string command =
      fmt::format("bash tests/ui/window.sh '{}' '{}' >'{}' 2>&1", TEXELSCOPE_PROGRAM,
                  scratch.path().string(), (scratch / "log").string());
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
  if (WEXITSTATUS(status) == 77) GTEST_SKIP() << read_file(scratch / "log");
  EXPECT_EQ(status, 0) << read_file(scratch / "log");
}

}  // namespace
}  // namespace texelscope::test
