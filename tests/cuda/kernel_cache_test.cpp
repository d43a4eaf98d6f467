// The disk cache and the compiler, neither of which needs a GPU.
#include "engine/cuda/kernel_cache.h"

#include <gmock/gmock.h>

#include "engine/core/files.h"
#include "tests/support/scratch.h"

namespace texelscope::cuda {
namespace {

namespace fs = std::filesystem;

std::string kernel(int number) {
  return "extern \"C\" __global__ void k(int* out) { *out = " + std::to_string(number) + "; }";
}

TEST(KernelCache, ItCompilesOnceForEachSourceAndArchitecture) {
  const test::Scratch folder;
  const auto first = KernelCache(folder.path()).get(kernel(1), "sm_90");
  const KernelCache later(folder.path());
  EXPECT_TRUE(first.compiled);
  EXPECT_FALSE(later.get(kernel(1), "sm_90").compiled);
  EXPECT_EQ(later.get(kernel(1), "sm_90").cubin, first.cubin);
  EXPECT_TRUE(later.get(kernel(1), "sm_80").compiled);
}

TEST(KernelCache, ADamagedEntryIsRebuilt) {
  const test::Scratch folder;
  const KernelCache cache(folder.path());
  const auto cubin = cache.get(kernel(1), "sm_90").cubin;
  const fs::path entry = *fs::directory_iterator(folder.path());
  std::string flipped = read_file(entry);
  flipped[flipped.size() / 2] ^= 1;
  for (const auto& damaged : {flipped, flipped.substr(0, 100), std::string()}) {
    replace_file(entry, damaged);
    const auto again = cache.get(kernel(1), "sm_90");
    EXPECT_TRUE(again.compiled);
    EXPECT_EQ(again.cubin, cubin);
  }
}

TEST(KernelCache, TheStalestEntryGoesWhenItIsFull) {
  const test::Scratch folder;
  const KernelCache cache(folder.path(), compile(kernel(0), {}).cubin.size() * 5 / 2);
  for (const int number : {1, 2, 1, 3}) cache.get(kernel(number), "sm_90");
  EXPECT_FALSE(cache.get(kernel(1), "sm_90").compiled);
  EXPECT_TRUE(cache.get(kernel(2), "sm_90").compiled);
}

TEST(KernelCache, AFolderThatCannotBeMadeOnlyCostsTime) {
  const test::Scratch folder;
  EXPECT_THAT(KernelCache(folder.write("file", "") / "cache").get(kernel(1), "sm_90").cubin,
              testing::StartsWith("\177ELF"));
}

TEST(Compiler, ItsOutputStaysOutOfTheMessage) {
  try {
    compile("no_such_type a;", {});
    FAIL();
  } catch (const CompileError& error) {
    EXPECT_THAT(error.log, testing::HasSubstr("no_such_type"));
    EXPECT_THAT(error.what(), testing::Not(testing::HasSubstr("no_such_type")));
  }
}

}  // namespace
}  // namespace texelscope::cuda
