// The library's interface: running again, outputs, tensors on either device, and DLPack.
#include <dlpack/dlpack.h>

#include "engine/runtime/dlpack.h"
#include "tests/support/backends.h"

namespace texelscope {
namespace {

using test::elements;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Running : public test::OnEachBackend {};
RUN_ON_EACH_BACKEND(Running);

TEST_P(Running, NewArgumentsReachEveryKernelThatNeedsThemInTheSameMemory) {
  auto evaluator =
      engine().prepare(Program("p = param(1); q = param((0, 0)); sum(arange(100) * p) + q + time"));
  const auto* memory = evaluator.run()[0].data();
  EXPECT_THAT(elements(evaluator.run({{{2}, {1, 2}}})[0]), ElementsAre(9901, 9902));
  EXPECT_THAT(elements(evaluator.run({{{2}, {1, 2}}, 10})[0]), ElementsAre(9911, 9912));
  EXPECT_THAT(elements(evaluator.run({{{0}, {1, 2}}, 10})[0]), ElementsAre(11, 12));
  EXPECT_EQ(evaluator.run()[0].data(), memory);
  EXPECT_THAT([&] { evaluator.run({}); }, ThrowsMessage<Error>(HasSubstr("do not match")));
}

TEST_P(Running, AChangedNumberCompilesNothing) {
  engine().prepare(Program("tanh(x * 0.5) + 2"));
  EXPECT_EQ(engine().prepare(Program("tanh(x * 0.25) + 0.25")).statistics().compiled, 0);
}

TEST_P(Running, SeveralOutputsAndWindowsComeFromOneRun) {
  const Program program("a = x + 10 * y; total = sum(a); a = -a", {.size = Size{4, 3}});
  auto evaluator =
      engine().prepare(program, {{"total"}, {.variable = 0, .window = {{1, 2}, {0, 2, 3}}}});
  EXPECT_EQ(evaluator.run()[0].at({}), 138);
  EXPECT_THAT(elements(evaluator.run()[1]), ElementsAre(10, 13, 20, 23));
  EXPECT_EQ(evaluator.run()[1].layout(), "HWC");
  EXPECT_THAT([&] { engine().evaluate(program, "totl"); },
              ThrowsMessage<Error>(HasSubstr("`total`")));
}

TEST_P(Running, ACancelledRunLeavesTheEvaluatorUsable) {
  auto evaluator = engine().prepare(Program("sum(arange(1000))"));
  const std::stop_source stopped;
  stopped.request_stop();
  EXPECT_THROW(evaluator.run({}, stopped.get_token()), Cancelled);
  EXPECT_EQ(evaluator.run()[0].at({}), 499500);
}

TEST_P(Running, TensorsPrintAndIndexWhereverTheyAre) {
  for (const int n : {0, 1, 3}) {
    Tensor counts({n}, "N", DType::int32);
    for (int i = 0; i < n; ++i) counts.set({i}, i + 5);
    const Tensor result =
        engine().evaluate(Program("a * 2", {.tensors = {{"a", engine().upload(counts)}}}));
    EXPECT_EQ(result.device(), engine().device());
    EXPECT_EQ(result.layout(), "N");
    EXPECT_EQ(to_string(result), n == 0 ? "[]" : n == 1 ? "[10]" : "[10 12 14]");
    EXPECT_THAT([&] { result.at({n}); }, ThrowsMessage<Error>(HasSubstr("outside the shape")));
  }
}

TEST_P(Running, DLPackSharesMemoryAndHonoursStrides) {
  const Tensor tensor = engine().evaluate(Program("int16(arange(6)).reshape(2, 3)"));
  auto* managed = to_dlpack(tensor);
  DLTensor& view = managed->dl_tensor;
  EXPECT_EQ(view.data, tensor.data());
  EXPECT_EQ(view.device.device_type, tensor.device() == Device::cpu ? kDLCPU : kDLCUDA);
  EXPECT_THAT((std::array<int, 2>{view.dtype.code, view.dtype.bits}), ElementsAre(kDLInt, 16));
  view.byte_offset = 4;  // each row backwards
  view.strides[1] = -1;
  const Tensor reversed = from_dlpack(managed, "HW");
  EXPECT_EQ(reversed.at({1, -1}), 3);
  EXPECT_THAT(values("a + 1", {.tensors = {{"a", reversed}}}), ElementsAre(3, 2, 1, 6, 5, 4));
}

TEST(DLPack, ReadOnlyMemoryStaysReadOnly) {
  auto* managed = to_dlpack(Tensor({2}, "", DType::int32));
  EXPECT_EQ(managed->flags, 0U);
  managed->flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  Tensor theirs = from_dlpack(managed);
  EXPECT_THAT([&] { theirs.set({0}, 1); }, ThrowsMessage<Error>(HasSubstr("read-only")));
  EXPECT_THAT([&] { to_unversioned_dlpack(theirs); }, ThrowsMessage<Error>(HasSubstr("read-only")));
  EXPECT_FALSE(from_dlpack(to_dlpack(theirs)).writable());
}

TEST(DLPack, TheOlderStructSharesMemoryAndLetsGoOfIt) {
  std::weak_ptr<Storage> memory;
  {
    const Tensor ours(requirements({2, 3}, "", DType::float16, {.row = 16}));
    memory = ours.storage();
    DLManagedTensor* managed = to_unversioned_dlpack(ours);
    EXPECT_THAT(std::span(managed->dl_tensor.strides, 2), ElementsAre(8, 1));
    from_dlpack(managed).set({1, 2}, 5);
    EXPECT_EQ(ours.at({1, 2}), 5);
  }
  EXPECT_TRUE(memory.expired());
}

TEST(Tensors, RequirementsPadRowsAndAlignTheBase) {
  const auto needs = requirements({2, 5, 3}, "HWC", DType::uint16, {.base = 512, .row = 32});
  EXPECT_THAT(needs.strides, ElementsAre(32, 6, 2));
  EXPECT_EQ(needs.bytes, 64U);
  Tensor padded(needs);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(padded.data()) % 512, 0U);
  padded.set({1, 0, 1}, 7);
  EXPECT_EQ(padded.data<std::uint16_t>()[17], 7);
  EXPECT_EQ(padded.to_host().data<std::uint16_t>()[16], 7);
  EXPECT_EQ(requirements({0}, "N", DType::int32).bytes, 0U);
  EXPECT_THAT([] { Tensor({2}, "HW", DType::int32); },
              ThrowsMessage<Error>(HasSubstr("names 2 axes")));
}

TEST(Engines, AskingForCudaNeverGivesTheCpu) {
  if (test::why_no_gpu().empty()) {
    EXPECT_EQ(Engine(BackendKind::cuda).device(), Device::cuda);
  } else {
    EXPECT_THAT([] { return Engine(BackendKind::cuda); },
                ThrowsMessage<DeviceError>(HasSubstr("no CUDA device")));
  }
}

}  // namespace
}  // namespace texelscope
