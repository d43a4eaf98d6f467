// Which CUDA device the viewer computes on.
#include "tests/support/gpu.h"
#include "tests/ui/user.h"

namespace texelscope::test {
namespace {

TEST(TheChosenDevice, IsNamedIfItIsNotThereAndTheCpuIsOffered) {
  REQUIRE_GPU();
  User user({.text = "out = 6 * 7", .backend = BackendKind::cuda, .device = 99});
  ASSERT_TRUE(user.session().result().error);
  EXPECT_THAT(user.session().result().error->message, HasSubstr("99"));
  user.click("Use the CPU");
  EXPECT_THAT(user.screen(), Shows("42"));
}

}  // namespace
}  // namespace texelscope::test
