// Opening, saving, exporting, reloading, and never losing an edit.
#include "engine/core/files.h"

#include <sys/stat.h>

#include <future>

#include "engine/io/load.h"
#include "tests/ui/user.h"

namespace texelscope::test {
namespace {

using testing::Not;

std::filesystem::path make_grey(const std::filesystem::path& path, int level) {
  return make_file(path, "size(16, 16)\nuint8(" + std::to_string(level) + " + 0 * x * y)");
}

TEST(Files, AreOpenedSavedAndRemembered) {
  const Scratch scratch;
  User user(ui::ViewerOptions{}, scratch / "state");
  user.press(ctrl | ImGuiKey_O);
  user.enter_file(make_grey(scratch / "it's grey.png", 80));
  EXPECT_THAT(user.colour_of(9, 9), IsColour(80, 80, 80));

  user.press(ctrl | ImGuiKey_S);
  user.photograph("save");
  user.enter_file("mine");
  EXPECT_EQ(read_file(scratch / "mine.texel"), user.script());
  user.rewrite("out = 42");
  user.press(ctrl | ImGuiKey_S);
  EXPECT_EQ(read_file(scratch / "mine.texel"), "out = 42");

  user.choose("File", "Open recent");
  user.click("it's grey.png");
  EXPECT_THAT(user.colour_of(9, 9), IsColour(80, 80, 80));
  user.press(ctrl | ImGuiKey_O);
  user.click(user.find("mine.texel"), 2);
  EXPECT_EQ(user.script(), "out = 42");
}

TEST(Files, SavingOverAnotherFileAsksFirst) {
  const Scratch scratch;
  const auto other = scratch.write("other.texel", "theirs");
  User user("out = 1");
  user.press(ctrl | shift | ImGuiKey_S);
  user.enter_file(other);
  EXPECT_EQ(read_file(other), "theirs");
  user.click("Replace");
  EXPECT_EQ(read_file(other), "out = 1");
}

/// Presses Ctrl and a key, and does not wait for what that starts.
void strike(User& user, ImGuiKey key) {
  for (const bool down : {true, false}) {
    ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, down);
    ImGui::GetIO().AddKeyEvent(key, down);
    user.viewer.update();
  }
}

TEST(Export, OverAnInputSaysSo) {
  const Scratch scratch;
  const auto input = make_file(scratch / "in.png", "size(4, 4)\nout = u + v");
  User user("out = load('in.png') / 2", scratch.path());
  user.press(ctrl | ImGuiKey_E);
  user.enter_file(input);
  EXPECT_THAT(user.screen(), Shows("in.png is an input of the script. Replace it?"));
}

TEST(Saving, ToAStalledDiskLeavesTheEditorWorkingAndQuittingWaitsForIt) {
  const Scratch scratch;
  const auto file = scratch.write("s.texel", "out = 1");
  User user({.files = {file}});
  user.rewrite("out = 2");
  // A write to a pipe stalls until it is read.
  const auto pipe = scratch / "pipe.texel";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  user.session().writes().save(pipe);
  ImGui::GetIO().AddInputCharactersUTF8("3");
  user.viewer.update();
  EXPECT_EQ(user.script(), "out = 23");
  user.session().writes().save(file);
  strike(user, ImGuiKey_Q);
  for (int frame = 0; frame < 15; ++frame) user.viewer.update();
  EXPECT_THAT(user.screen(), AllOf(Shows("Saving pipe.texel…"), Not(Shows("Discard"))));
  EXPECT_FALSE(user.viewer.workbench().closed());
  ImGui::GetIO().AddInputCharactersUTF8("4");
  user.viewer.update();

  EXPECT_EQ(read_file(pipe), "out = 2");
  user.viewer.settle();
  EXPECT_EQ(read_file(file), "out = 23");
  EXPECT_FALSE(user.viewer.workbench().closed());
  user.click("Save");
  EXPECT_EQ(read_file(file), "out = 234");
  EXPECT_TRUE(user.viewer.workbench().closed());
}

TEST(Saving, ThatFailsSaysWhyKeepsTheEditsAndStopsAQuit) {
  const Scratch scratch;
  std::filesystem::create_directory(scratch / "gone");
  User user({.files = {scratch.write("gone/s.texel", "out = 1")}});
  user.rewrite("out = 2");
  std::filesystem::remove_all(scratch / "gone");
  user.press(ctrl | ImGuiKey_Q);
  user.click("Save");
  EXPECT_THAT(user.screen(), HasSubstr("cannot write"));
  EXPECT_TRUE(user.session().document().unsaved());
  EXPECT_FALSE(user.viewer.workbench().closed());
}

TEST(Export, ThatFailsStopsAQuitThatWasWaitingForIt) {
  User user("out = 1");
  std::promise<void> go;
  user.session().writes().export_file("f", [&](document::Job&) {
    go.get_future().wait();
    throw Error("the disk is full");
  });
  strike(user, ImGuiKey_Q);
  EXPECT_FALSE(user.viewer.workbench().closed());
  go.set_value();
  user.viewer.settle();
  EXPECT_THAT(user.screen(), Shows("the disk is full"));
  EXPECT_FALSE(user.viewer.workbench().closed());
}

TEST(Files, OneThatCannotBeReadIsNamedAndTheScriptStays) {
  const Scratch scratch;
  User user("out = 1");
  user.viewer.workbench().drop({scratch.write("broken.png", "not a PNG")});
  user.viewer.settle();
  EXPECT_THAT(user.screen(), HasSubstr("broken.png"));
  EXPECT_EQ(user.script(), "out = 1");
}

TEST(Files, ADroppedImageOpensOrJoinsAnEditedScript) {
  const Scratch scratch;
  User user(ui::ViewerOptions{});
  user.viewer.workbench().drop({make_grey(scratch / "a.png", 80)});
  user.viewer.settle();
  EXPECT_THAT(user.colour_of(9, 9), IsColour(80, 80, 80));
  user.choose("Address", "wrap");
  user.viewer.workbench().drop({make_grey(scratch / "b.png", 160)});
  user.viewer.settle();
  user.photograph("drop");
  user.click("Replace img");
  EXPECT_THAT(user.script(), HasSubstr("load(\"b.png\", address=\"wrap\""));
  EXPECT_THAT(user.colour_of(0, 0), IsColour(160, 160, 160));
}

TEST(Export, WritesTheChosenFormatAndDepth) {
  const Scratch scratch;
  User user("size(16, 16)\nout = 0.25 + 0 * x * y", scratch.path());
  user.press(ctrl | ImGuiKey_E);
  user.choose("Format", "TIFF");
  user.choose("Depth", "uint16");
  user.photograph("export");
  user.click("Export");
  EXPECT_THAT(user.screen(), HasSubstr("Exported"));
  const Tensor written = io::load(scratch / "Untitled_out.tif").tensor;
  EXPECT_EQ(written.dtype(), DType::uint16);
  EXPECT_EQ(written.at({3, 3, 0}), 16384);
}

TEST(Gallery, OpensAnExampleAsACopy) {
  User user("out = 1");
  user.click("Script");
  user.click("Examples");
  user.photograph("gallery");
  user.click("Address modes");
  EXPECT_EQ(user.script(), read_file("assets/examples/address_modes.texel"));
  EXPECT_TRUE(user.session().document().path().empty());
  EXPECT_FALSE(user.session().result().error);
  user.press(ImGuiKey_R);
  EXPECT_EQ(user.view().isolate, 0) << "the script kept the keys";

  user.viewer.workbench().drop({"assets/charts/tile.png"});
  user.viewer.settle();
  EXPECT_THAT(user.screen(), AllOf(HasSubstr("|Replace "), Shows("Open on its own")));
}

TEST(Reloading, FollowsInputsAndTheScriptButNeverOverUnsavedEdits) {
  const Scratch scratch;
  const auto script = scratch.write("s.texel", "out = load('a.png')");
  User user({.files = {script}});
  EXPECT_TRUE(user.session().result().error);
  make_grey(scratch / "a.png", 80);
  user.await("16×16×1 f32");
  make_file(scratch / "a.png", "size(12, 12)\nuint8(160 + 0 * x * y)");
  user.await("12×12×1 f32");
  EXPECT_THAT(user.colour_of(3, 3), IsColour(160, 160, 160));

  replace_file(script, "out = 1234");
  user.await("|1234|");
  EXPECT_FALSE(user.session().document().unsaved());
  user.rewrite("out = 5");
  replace_file(script, "out = 6");
  user.await("changed on disk");
  EXPECT_EQ(user.script(), "out = 5");
  user.click("Reload");
  EXPECT_EQ(user.script(), "out = 6");
  user.press(ctrl | ImGuiKey_Z);
  EXPECT_EQ(user.script(), "out = 5");
}

TEST(Closing, AnUntouchedStarterDoesNotAsk) {
  User user(ui::ViewerOptions{});
  user.press(ctrl | ImGuiKey_Q);
  EXPECT_TRUE(user.viewer.workbench().closed());
}

TEST(Closing, UnsavedEditsAskFirst) {
  const Scratch scratch;
  User user("out = 1");
  user.rewrite("out = 2");
  user.viewer.workbench().ask_to_close();
  user.viewer.settle();
  user.click("Cancel");
  EXPECT_FALSE(user.viewer.workbench().closed());
  user.press(ctrl | ImGuiKey_Q);
  user.click("Save");
  EXPECT_FALSE(user.viewer.workbench().closed());
  user.enter_file(scratch / "kept.texel");
  EXPECT_EQ(read_file(scratch / "kept.texel"), "out = 2");
  EXPECT_TRUE(user.viewer.workbench().closed());
}

TEST(Closing, EditsThatWereNeverClosedComeBack) {
  const Scratch scratch;
  User({.text = "out = 1"}, scratch.path()).rewrite("out = 2");
  {
    User user({.text = "out = 3"}, scratch.path());
    user.click("Restore");
    EXPECT_EQ(user.script(), "out = 2");
    user.press(ctrl | ImGuiKey_Q);
    user.click("Discard");
    user.session().close();
  }
  EXPECT_THAT(User({.text = "out = 3"}, scratch.path()).screen(), Not(Shows("Restore")));
}

TEST(Keys, AShortcutCountsWhenCtrlIsLetGoWithinTheSameFrame) {
  User user("out = 1");
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, true);
  user.viewer.update();
  ImGui::GetIO().AddKeyEvent(ImGuiKey_Q, true);
  ImGui::GetIO().AddKeyEvent(ImGuiMod_Ctrl, false);
  user.viewer.update();
  EXPECT_TRUE(user.viewer.workbench().closed());
}

TEST(Help, ListsTheKeys) {
  User user("out = 1");
  user.press(ImGuiKey_F1);
  user.photograph("help");
  for (const char* key : {"Ctrl+O", "Ctrl+S", "Ctrl+E", "Ctrl+Z", "Ctrl+Q"}) {
    EXPECT_THAT(user.screen(), Shows(key));
  }
  user.press(ImGuiKey_Escape);
  EXPECT_THAT(user.screen(), Not(Shows("Ctrl+O")));
}

TEST(LongWork, ShowsProgressWhileTheUserTypesAndStopsWhenItIsStale) {
  User user("out = 1");
  std::promise<void> stopped;
  user.session().jobs().start("slow", "Grinding", [&](document::Job& job) -> document::Finish {
    job.pause(std::chrono::minutes(5));
    stopped.set_value();
    return [] { ADD_FAILURE() << "a cancelled job finished"; };
  });
  user.pull(user.character(1, 20));
  user.pull(user.character(1, 20), false);
  ImGui::GetIO().AddInputCharactersUTF8("7");
  for (int frame = 0; frame < 15; ++frame) user.viewer.frame();
  EXPECT_EQ(user.script(), "out = 17");
  EXPECT_THAT(user.screen(), Shows("Grinding…"));
  user.session().jobs().start("slow", {}, [](document::Job&) { return document::Finish(); });
  stopped.get_future().wait();
  user.viewer.settle();
  EXPECT_THAT(user.screen(), Not(Shows("Grinding…")));
}

TEST(LongWork, AnEvaluationThatWouldTakeHoursIsCancelledByTheNextEdit) {
  User user({.text = "out = 1", .backend = BackendKind::cpu});
  user.session().document().edit("size(2000000, 2000000)\nout = sum(sin(x * y))");
  while (user.session().progress().value_or(document::Jobs::Progress{}).label != "Evaluating" ||
         user.session().result().program->text() != user.script()) {
    user.viewer.wait(std::chrono::milliseconds(5));
    user.viewer.update();
    ASSERT_FALSE(user.session().result().error) << user.session().result().error->message;
  }
  user.press(ctrl | ImGuiKey_Z);
  EXPECT_EQ(user.session().result().recipe->program.text(), "out = 1");
}

}  // namespace
}  // namespace texelscope::test
