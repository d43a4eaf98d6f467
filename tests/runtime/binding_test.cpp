// Plans: tensors placed any way, outputs that are the caller's, threads, and streams.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <thread>

#include "engine/cuda/emit.h"
#include "engine/runtime/internal.h"
#include "engine/runtime/view.h"
#include "tests/support/backends.h"
#include "tests/support/sanitizers.h"

namespace texelscope {
namespace {

using test::elements;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// A tensor somewhere inside a block of bytes, which is all that is ever uploaded.
struct Placed {
  Requirements needs;
  std::ptrdiff_t first = 0;
  Tensor block;

  Tensor view() const { return view_in(block); }
  Tensor view_in(const Tensor& copy) const {
    return view_of(copy.data() + first, needs,
                   {copy.device(), copy.ordinal(), true, copy.storage()});
  }
};

enum class Freedom { separate_elements, any };

Placed place_at_random(const Shape& shape, DType type, Freedom freedom, std::mt19937& random) {
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  const auto item = static_cast<std::int64_t>(size_of(type));
  const auto unit = freedom == Freedom::any && below(4) == 0 ? 1 : item;
  Placed placed{requirements(shape, "", type)};
  std::vector<int> order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (below(2) == 0) std::ranges::shuffle(order, random);
  std::int64_t covered = item;
  placed.first = unit * below(5);
  for (const int axis : order) {
    const auto stride = covered + (below(2) == 0 ? unit * below(4) : 0);
    const bool broadcast = freedom == Freedom::any && below(8) == 0;
    placed.needs.strides[axis] = broadcast ? 0 : below(4) == 0 ? -stride : stride;
    if (broadcast) continue;
    covered = stride * shape[axis];
    if (placed.needs.strides[axis] < 0) placed.first += stride * (shape[axis] - 1);
  }
  placed.block = Tensor({covered + 5 * item}, "", DType::uint8);
  std::memset(placed.block.data(), 0xA5, placed.block.bytes());
  return placed;
}

void fill_at_random(Tensor tensor, std::mt19937& random) {
  const Shape strides = dense_strides(tensor.shape());
  for (std::int64_t i = 0; i < tensor.size(); ++i) {
    Shape index;
    for (int axis = 0; axis < tensor.rank(); ++axis)
      index.push_back(i / strides[axis] % tensor.shape()[axis]);
    tensor.set(index, static_cast<double>(random() % 800) / 4 - 80);
  }
}

class Plans : public test::OnEachBackend {
 protected:
  static Plan plan_for(const std::string& script, const Shape& shape, DType type,
                       const Engine& on = engine()) {
    return on.plan(
        Program(script, {.tensors = {{"a", placeholder(requirements(shape, "", type))}}}));
  }

  static Tensor counting(const Shape& shape, float from = 0) {
    const Tensor tensor(shape, "", DType::float32);
    std::iota(tensor.data<float>(), tensor.data<float>() + tensor.size(), from);
    return engine().upload(tensor);
  }

  // Dense tensors on the CPU are the reference: other tests hold those to NumPy and SciPy.
  static void expect_placements_change_nothing(const Engine& on, int rounds) {
    const std::string scripts[] = {
        "a",
        "a[::-1, 1:] + a[:, :-1]",
        "max(a, axis=(0, 1))",
        "min(a, axis=1)",
        "sample(a, x * 0.9 - 1.25, y * 1.1 - 0.5, address='mirror')",
        "sample(a, x + 0.5, y - 0.25, filter='cubic', address='border', border=3)",
        "sample(a, x + 0.25, y * 0.5, filter='nearest', like='cuda')"};
    const Shape shapes[] = {{9, 68, 4}, {7, 21, 3}, {20, 32, 1}, {5, 6, 7}};
    std::mt19937 random(1);
    for (int round = 0; round < rounds; ++round) {
      const std::string& script = scripts[round % std::size(scripts)];
      const auto any_type = static_cast<DType>(round % dtype_count);
      const DType floats[] = {DType::float16, DType::float32, DType::float32, DType::float64};
      const DType type = script.starts_with("sample")
                             ? floats[random() % (script.contains("cuda") ? 3 : 4)]
                             : any_type;
      const Shape& shape = shapes[random() % std::size(shapes)];
      const Placed input = place_at_random(shape, type, Freedom::any, random);
      fill_at_random(input.view(), random);
      const Tensor expected =
          test::shared_engine(BackendKind::cpu)
              .evaluate(Program(script, {.tensors = {{"a", input.view().to_host()}}}));

      const Placed output =
          place_at_random(expected.shape(), expected.dtype(), Freedom::separate_elements, random);
      const Tensor written = on.upload(output.block);
      const Tensor there = input.view_in(on.upload(input.block));
      on.plan(Program(script, {.tensors = {{"a", there}}}))
          .run({.inputs = {{"a", there}}, .outputs = {output.view_in(written)}});

      SCOPED_TRACE(testing::Message() << script << " on " << name_of(type) << to_string(shape)
                                      << " with strides " << to_string(input.needs.strides)
                                      << " into " << to_string(output.needs.strides));
      const Tensor after = written.to_host();
      ASSERT_EQ(elements(output.view_in(after)), elements(expected));
      const auto bytes = std::span(after.data<std::uint8_t>(), after.bytes());
      EXPECT_GE(std::ranges::count(bytes, 0xA5), after.bytes() - expected.bytes())
          << "it wrote between the elements";
    }
  }
};
RUN_ON_EACH_BACKEND(Plans);

TEST_P(Plans, StridesOffsetsAndAlignmentChangeNoValue) {
  const bool cpu = GetParam() == BackendKind::cpu;
  expect_placements_change_nothing(engine(), cpu && !test::sanitized ? 1008 : 168);
  if (!cpu) expect_placements_change_nothing(test::interpreting_engine(), 84);
}

TEST_P(Plans, EveryMisalignedFloat16IsReadExactly) {
  const Tensor block({2 * 65536 + 1}, "", DType::uint8);
  for (std::size_t bits = 0; bits < 65536; ++bits)
    std::memcpy(block.data() + 1 + 2 * bits, &bits, 2);
  const Placed halves{requirements({65536}, "", DType::float16), 1, block};
  const Tensor result = evaluate("a", {.tensors = {{"a", halves.view_in(engine().upload(block))}}});
  for (int bits = 0; bits < 65536; ++bits) {
    if ((bits & 0x7FFF) > 0x7C00) {
      ASSERT_TRUE(std::isnan(result.at({bits})));
    } else {
      ASSERT_EQ(result.data<std::uint16_t>()[bits], bits);
    }
  }
}

TEST_P(Plans, Bfloat16IsReadAsFloat32) {
  Tensor bits({3}, "", DType::uint16);
  std::ranges::copy(std::array{0x3FC0, 0xC2F7, 0x7F80}, bits.data<std::uint16_t>());
  const ScriptOptions options{.tensors = {{"a", bits}}, .bfloat16 = {"a"}};
  EXPECT_EQ(evaluate("a", options).dtype(), DType::float32);
  EXPECT_THAT(values("a", options), ElementsAre(1.5, -123.5, HUGE_VAL));
  EXPECT_THAT(values("sample(a, 0.5)", options), ElementsAre(-61));
}

TEST_P(Plans, EachRunHasItsOwnInputsArgumentsAndResults) {
  const Plan plan = plan_for("k = param(2); a * k + sum(a)", {20}, DType::float32);
  const Tensor first = plan.run({.inputs = {{"a", counting({20})}}})[0];
  const Tensor second =
      plan.run({.inputs = {{"a", counting({20}, 1)}}, .arguments = Arguments{{{10}}}})[0];
  EXPECT_EQ(first.at({3}), 3 * 2 + 190);
  EXPECT_EQ(second.at({3}), 4 * 10 + 210);
  EXPECT_EQ(second.ordinal(), engine().ordinal());
}

TEST_P(Plans, APlanKeepsNoInputAndDoesNotConfuseTwoThatWereOne) {
  std::optional<Plan> plan;
  std::weak_ptr<Storage> planned_with;
  {
    const Tensor both = counting({2});
    planned_with = both.storage();
    plan = engine().plan(Program("a - b", {.tensors = {{"a", both}, {"b", both}}}));
  }
  EXPECT_TRUE(planned_with.expired());
  EXPECT_THAT(elements(plan->run({.inputs = {{"b", counting({2})}, {"a", counting({2}, 5)}}})[0]),
              ElementsAre(5, 5));
}

TEST_P(Plans, OneValueCanFillTwoOutputs) {
  const Plan plan = engine().plan(Program("a = arange(3.0); b = a; s = sum(arange(99)); t = s"),
                                  {{"a"}, {"b"}, {"s"}, {"t"}});
  const auto results = plan.run();
  EXPECT_THAT(elements(results[1]), ElementsAre(0, 1, 2));
  EXPECT_NE(results[0].data(), results[1].data());
  EXPECT_THAT((std::array{results[2].at({}), results[3].at({})}), ElementsAre(4851, 4851));
}

TEST_P(Plans, WhatDoesNotFitIsRefusedByName) {
  const Plan plan = plan_for("a + 1", {4}, DType::float32);
  const Tensor a = counting({4});
  const auto refuses = [&](const Binding& binding, const char* words) {
    EXPECT_THAT([&] { plan.run(binding); }, ThrowsMessage<Error>(HasSubstr(words)));
  };
  refuses({}, "`a` is not given");
  refuses({{{"a", a}, {"a", a}}}, "`a` is given twice");
  refuses({{{"b", a}}}, "no input `b`");
  refuses({{{"a", counting({5})}}}, "float32 (5,), and the plan is for float32 (4,)");
  refuses({{{"a", placeholder(a.requirements())}}}, "has no address");
  refuses({{{"a", a}}, {a}}, "shares its range of memory with the input `a`");
  refuses({{{"a", a}}, {counting({3})}}, "output 0 is float32 (3,)");
  const Tensor out = counting({4});
  refuses({{{"a", a}}, {view_of(out.data(), out.requirements(), {out.device(), 0, false})}},
          "read-only");
  Requirements one_element = out.requirements();
  one_element.strides = {0};
  refuses({{{"a", a}}, {view_of(out.data(), one_element, {out.device()})}}, "that overlap");
  const bool cpu = a.device() == Device::cpu;
  refuses({{{"a", view_of(a.data(), a.requirements(), {Device::cuda, 7})}}},
          cpu ? "on CUDA device 7, and the plan runs on the CPU" : "on CUDA device 7, and");
}

TEST_P(Plans, ThreadsShareOnePlanEachOnItsOwnStream) {
  // An intermediate, a reduction in several parts, and a CUDA array whose border changes.
  const Plan plan = plan_for(
      "k = param(0); b = a + sum(a * 0 + 1)\n"
      "sample(b, x - 1, y, like='cuda', filter='nearest', address='border', border=k)",
      {300, 400}, DType::float32);
  std::vector<std::jthread> threads;
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      const bool gpu = GetParam() == BackendKind::cuda;
      cudaStream_t stream = nullptr;
      if (gpu) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
      const Tensor a = counting({300, 400}, static_cast<float>(t));
      std::vector<Tensor> results;
      for (int k = 0; k < (gpu ? 100 : 3); ++k) {
        const Arguments border{{{100.0 * t + k}}};
        results.push_back(
            plan.run({.inputs = {{"a", a}}, .arguments = border, .stream = stream})[0]);
      }
      for (int k = 0; k < std::ssize(results); ++k) {
        EXPECT_EQ(results[k].at({299, 0, 0}), 100 * t + k);
        EXPECT_EQ(results[k].at({299, 399, 0}), 299 * 400 + 398 + t + 300 * 400);
      }
      results.clear();
      if (gpu) cudaStreamDestroy(stream);
    });
  }
}

TEST_P(Plans, AnEvaluatorSeesWritesToPaddedInputsAndTakesNewOnes) {
  Tensor padded(requirements({2, 3}, "", DType::float32, {.row = 64}));
  auto evaluator = engine().prepare(Program("sum(a)", {.tensors = {{"a", padded}}}));
  EXPECT_EQ(evaluator.run()[0].at({}), 0);
  padded.set({1, 2}, 7);
  evaluator.invalidate();
  EXPECT_EQ(evaluator.run()[0].at({}), 7);
  evaluator.set_input("a", counting({2, 3}));
  EXPECT_EQ(evaluator.run()[0].at({}), 15);
  EXPECT_THAT([&] { evaluator.set_input("a", counting({6})); },
              ThrowsMessage<Error>(HasSubstr("the plan is for float32 (2, 3)")));

  auto feedback = engine().prepare(Program("a[::-1]", {.tensors = {{"a", padded}}}));
  EXPECT_THAT([&] { feedback.set_input("a", feedback.run()[0]); },
              ThrowsMessage<Error>(HasSubstr("cannot work in place")));
}

TEST(Streams, ARunReturnsAtOnceAndKeepsItsPlaceInTheStream) {
  REQUIRE_GPU();
  const Engine& engine = test::shared_engine(BackendKind::cuda);
  const Tensor a = engine.upload(Tensor({1 << 20}, "", DType::uint8));
  const Plan plan = engine.plan(Program("sum(a) + a", {.tensors = {{"a", a}}}));
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  plan.run({.inputs = {{"a", a}}, .stream = stream});
  cudaMemsetAsync(a.data(), 0, a.bytes(), stream);

  // The stream is held until the run has returned, so a run that waited would never return.
  std::atomic<bool> returned = false;
  cudaLaunchHostFunc(
      stream, [](void* flag) { static_cast<std::atomic<bool>*>(flag)->wait(false); }, &returned);
  cudaMemsetAsync(a.data(), 2, a.bytes(), stream);
  auto results = plan.run({.inputs = {{"a", a}}, .stream = stream});
  returned = true;
  returned.notify_all();
  EXPECT_EQ(results[0].at({5}), (2 << 20) + 2);
  results.clear();
  cudaStreamDestroy(stream);
}

TEST(Sizes, ANewOneGivesTheSameKernelsEvenIfItIsSquare) {
  const auto code = [](std::int64_t height, std::int64_t width) {
    const Tensor image = placeholder(requirements({height, width, 3}, "HWC", DType::float32));
    const Program program("sample(a, x * 0.5 + width / 4, y * x / height)",
                          {.tensors = {{"a", image}}});
    const Request request = make_request(program, {Output{}});
    return cuda::emit(compiler::make_plan(request.graph, request.roots), 0).text;
  };
  EXPECT_EQ(code(480, 640), code(1080, 1920));
  EXPECT_EQ(code(480, 640), code(512, 512));
}

TEST(Settings, NewNumbersGiveTheSameKernels) {
  const auto code = [](const char* k, const char* tint) {
    const Program program("gain = 2; (x * k + y * gain) * tint",
                          {.settings = {{"k", k}, {"gain", "0.5"}, {"tint", tint}}});
    const Request request = make_request(program, {Output{}});
    return cuda::emit(compiler::make_plan(request.graph, request.roots), 0).text;
  };
  EXPECT_EQ(code("0.25", "(0.1, 0.2, 0.3)"), code("-7", "(1.0, 1.0, 0.0)"));
  EXPECT_EQ(code("0.25", "(0.1, 0.2, 0.3)"), code("0.5", "(0.5, 0.5, 0.5)"));
}

TEST(Placements, KernelsForMisalignedAndReversedTensorsCompile) {
  for (const DType type : {DType::int16, DType::float16, DType::float32, DType::float64}) {
    const Tensor image = placeholder(requirements({8, 64, 3}, "HWC", type));
    const Program program("sample(a, x / 2, y) + a + b", {.tensors = {{"a", image}, {"b", image}}});
    const auto item = static_cast<std::int64_t>(size_of(type));
    test::expect_kernels_compile(
        program, {{{"a", {{}, 1}}, {"b", {{-256 * item, 4 * item, -item}, 8}}}, {{{}, 8}}});
  }
}

}  // namespace
}  // namespace texelscope
