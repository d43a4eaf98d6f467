// Sharing work out: every index once, from several callers at once, nested, and with failures.
#include "engine/core/threads.h"

#include <gmock/gmock.h>

#include <thread>

namespace texelscope {
namespace {

TEST(Threads, EachIndexIsVisitedOnceWhenCallsNestAndOverlap) {
  std::vector<int> visits(3 * 40 * 50);
  {
    std::vector<std::jthread> callers;
    for (int caller = 0; caller < 3; ++caller) {
      callers.emplace_back([&, caller] {
        parallel_for(40, [&](int outer) {
          parallel_for(50, [&](int inner) { ++visits[(caller * 40 + outer) * 50 + inner]; });
        });
      });
    }
  }
  EXPECT_THAT(visits, testing::Each(1));
}

TEST(Threads, AFailureReachesTheCallerAndTheNextCallWorks) {
  const auto fail_late = [](int i) {
    if (i >= 700) throw std::runtime_error("late");
  };
  EXPECT_THAT([&] { parallel_for(1000, fail_late); },
              testing::ThrowsMessage<std::runtime_error>("late"));
  std::atomic<int> total = 0;
  parallel_for(100, [&](int i) { total += i; });
  EXPECT_EQ(total, 4950);
}

}  // namespace
}  // namespace texelscope
