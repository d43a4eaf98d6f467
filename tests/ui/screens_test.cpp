// The screens of docs/viewer.md. With TEXELSCOPE_SCREENS set to a folder, they are written there.
#include "tests/ui/user.h"

namespace texelscope::test {
namespace {

TEST(TheManualsScreens, ShowWhatItSays) {
  User user(ui::ViewerOptions{}, {}, {1600, 900});
  user.move(user.pixel(200, 150));
  EXPECT_THAT(user.screen(), HasSubstr("|x 200  y 1"));
  user.photograph("viewer");

  user.click("Address");
  EXPECT_THAT(user.screen(), Shows("picture of mirror_once"));
  user.photograph("viewer-address");
  user.press(ImGuiKey_Escape);

  user.click("Compare");
  user.click("Hardware vs exact");
  EXPECT_THAT(user.screen(), HasSubstr("|Max error 0.00"));
  user.move({0, 0});
  user.photograph("viewer-compare");

  user.click("Go to the largest");
  user.click("Stop comparing");
  user.click("Inspect");
  EXPECT_THAT(user.screen(), Shows("Histogram plot"));
  user.photograph("viewer-inspect");
}

}  // namespace
}  // namespace texelscope::test
