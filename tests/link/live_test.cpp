// The board's limits, and how a session follows frames, with no Vulkan.
#include <fcntl.h>
#include <gmock/gmock.h>

#include "app/document/session.h"
#include "app/link/connection.h"
#include "tests/support/scratch.h"

namespace texelscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::ThrowsMessage;

link::Frame frame_of_bytes(const std::string& name, std::int64_t bytes) {
  return link::frame_of(name, {Tensor({bytes}, "", DType::uint8)});
}

TEST(Board, DropsTheStalestNamesThatAreNotInUse) {
  link::Board board(100, [] {});
  board.keep({"a"});
  for (const char* name : {"a", "b", "c", "b"}) board.publish(frame_of_bytes(name, 30));
  board.publish(frame_of_bytes("d", 40));
  EXPECT_THAT(*board.frames(), ElementsAre(Key("a"), Key("b"), Key("d")));
  EXPECT_THAT(board.take_remark()->text, HasSubstr("Dropped \"c\""));

  EXPECT_THAT([&] { board.publish(frame_of_bytes("e", 71)); },
              ThrowsMessage<Error>(HasSubstr("beside the live arrays that the script uses")));
  EXPECT_EQ(board.frames()->size(), 3);
}

TEST(Board, LimitsNamesAndWhatIsArriving) {
  link::Board board(100, [] {});
  for (int i = 0; i < 1001; ++i) board.publish(frame_of_bytes(std::to_string(i), 0));
  EXPECT_EQ(board.frames()->size(), 1000);
  EXPECT_FALSE(board.frames()->contains("0"));

  link::Board::Arrival first(board);
  first.grow(60);
  EXPECT_THROW(link::Board::Arrival(board).grow(41), Error);
  EXPECT_NO_THROW(link::Board::Arrival(board).grow(40));
}

class NoScreen : public document::Screen {
  int cuda_device() override { return 0; }
  Kernels kernels() const override { return Kernels::compiled; }
  document::PicturePointer make(const display::Plane&, std::int64_t, std::int64_t,
                                std::int64_t) override {
    return {};
  }
  void tidy() override {}
  document::Summary summarise(const display::Plane&, const std::stop_token&) override { return {}; }
  Tensor read_line(const display::Plane&, document::Line) override { return {}; }
  std::int64_t step_of(const rendering::Picture&) const override { return 1; }
};

class LiveSession : public testing::Test {
 protected:
  LiveSession() {
    session.inputs().live().listen({.socket = scratch / "link"}, {});
    socket = link::connect_to(scratch / "link");
    fcntl(socket.get(), F_SETFL, 0);
    const link::wire::Hello hello = link::introduction();
    link::Connection(socket.get()).write(&hello, sizeof hello);
  }

  /// Returns once the viewer has it.
  void show(const std::string& name, const std::vector<float>& values) {
    link::wire::Message about{
        .type = link::Type::float32, .rank = 1, .shape = {std::ssize(values)}};
    link::wire::set_text(about.name, name);
    link::Connection viewer(socket.get());
    viewer.write(&about, sizeof about);
    viewer.write(values.data(), values.size() * sizeof(float));
    ASSERT_EQ(viewer.read<link::wire::Reply>().answer, link::wire::Answer::taken);
  }

  void step() {
    session.poll();
    session.flush();
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }

  const document::Result& settle() {
    do step();
    while (!session.idle());
    return session.result();
  }

  static std::string text_of(const std::optional<document::Shown>& shown) {
    return shown ? to_string(*shown->host) : "nothing";
  }

  test::Scratch scratch;
  NoScreen screen;
  document::Session session{screen, [] {}, {}};
  link::Descriptor socket;
};

TEST_F(LiveSession, PlansOnlyForANewShape) {
  session.open(document::Document("a = live('a')\nstack([sum(a), sum(live('b')), a.shape[0]])"));
  show("a", {1, 2});
  EXPECT_THAT(settle().error->message, HasSubstr("\"b\""));
  show("b", {10});
  EXPECT_EQ(text_of(settle().main), "[ 3. 10.  2.]");

  const int prepared = session.result().prepared;
  show("a", {3, 4});
  show("unused", {1});
  EXPECT_EQ(text_of(settle().main), "[ 7. 10.  2.]");
  const std::uint64_t answered = session.result().answered;
  show("unused", {1, 2});
  EXPECT_EQ(settle().answered, answered);
  EXPECT_EQ(session.result().prepared, prepared);

  show("a", {1, 1, 3});
  EXPECT_EQ(text_of(settle().main), "[ 5. 10.  3.]");
}

TEST_F(LiveSession, APinKeepsItsFrameAndOtherReferencesFollow) {
  session.open(document::Document("sample(live('a'), float32([0.25]))"));
  show("a", {0, 8});
  settle();
  session.pin();
  show("a", {0, 20});
  EXPECT_EQ(text_of(settle().difference), "[3.]");
  session.compare_with({.overrides = {{"filter", "'nearest'"}}});
  settle();
  show("a", {4, 32});
  EXPECT_EQ(text_of(settle().reference), "[4.]");
  EXPECT_EQ(text_of(session.result().difference), "[7.]");
}

TEST_F(LiveSession, EditsAndShapesMayRaceAndTheLastOfEachWins) {
  session.open(document::Document("sum(live('a'))"));
  std::jthread sender([&] {
    for (int n = 1; n <= 300; ++n) show("a", std::vector(1 + n / 7 % 3, static_cast<float>(n)));
  });
  for (int k = 1; k <= 100; ++k) {
    session.wishes.moving = k % 20 != 0;
    session.document().edit(fmt::format("param({}) + sum(live('a'))", k));
    step();
    if (const auto& error = session.result().error) {
      EXPECT_THAT(error->message, HasSubstr("no program has shown"));
    }
  }
  sender.join();
  EXPECT_EQ(settle().main->host->at({}), 100 + 300);
}

TEST(Live, IsAnErrorWithNoViewerAndAnInputCanReplaceIt) {
  EXPECT_THAT([] { Program("live('a')"); }, ThrowsMessage<Error>(HasSubstr("only the viewer")));
  const Program program("a = live('a')\na + 1", {.tensors = {{"a", Tensor({2}, "", DType::int8)}}});
  EXPECT_EQ(to_string(Engine(BackendKind::cpu).evaluate(program)), "[1 1]");
  EXPECT_EQ(program.inputs().size(), 1);
}

}  // namespace
}  // namespace texelscope
