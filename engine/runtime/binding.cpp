// Checking what a run is given against what its plan was made for.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "engine/runtime/variants.h"

namespace texelscope {
namespace {

std::string device_words(Device device, int ordinal) {
  return device == Device::cpu ? "the CPU" : fmt::format("CUDA device {}", ordinal);
}

bool is_like(const Tensor& tensor, const Requirements& planned) {
  return tensor.dtype() == planned.dtype && tensor.shape() == planned.shape;
}

[[noreturn]] void refuse_unlike(std::string_view what, const Tensor& tensor,
                                const Requirements& planned) {
  throw Error(
      fmt::format("{} is {} {}, and the plan is for {} {}", what, name_of(tensor.dtype()),
                  to_string(tensor.shape()), name_of(planned.dtype), to_string(planned.shape)),
      "make a plan for each shape and type; they share their kernels");
}

bool reaches_overlap(const Tensor& a, const Tensor& b) {
  const auto range = [](const Tensor& tensor) {
    const auto first = reinterpret_cast<std::intptr_t>(tensor.data());
    const auto [low, high] = tensor.reach();
    return std::pair(first + low, first + high);
  };
  const auto [a_low, a_high] = range(a);
  const auto [b_low, b_high] = range(b);
  return std::max(a_low, b_low) < std::min(a_high, b_high);
}

// Whether each element is aligned and has bytes of its own: each stride steps over all lesser ones.
bool has_separate_elements(const Tensor& tensor) {
  if (tensor.size() == 0) return true;
  const auto item = static_cast<std::int64_t>(size_of(tensor.dtype()));
  if (reinterpret_cast<std::intptr_t>(tensor.data()) % item != 0) return false;
  if (tensor.is_dense()) return true;
  std::vector<std::pair<std::int64_t, std::int64_t>> axes;
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    const auto size = tensor.shape()[axis];
    if (size > 1) axes.emplace_back(std::abs(tensor.strides()[axis]), size);
  }
  std::ranges::sort(axes);
  auto covered = item;
  for (const auto& [stride, size] : axes) {
    if (stride < covered || stride % item != 0) return false;
    covered += stride * (size - 1);
  }
  return true;
}

}  // namespace

bool Plan::Variants::can_reach(const Tensor& tensor) const {
  return tensor.size() == 0 || (tensor.data() && tensor.device() == backend->device() &&
                                tensor.ordinal() == backend->ordinal());
}

void Plan::Variants::refuse_unreachable(std::string_view what, const Tensor& tensor) const {
  if (!tensor.data()) {
    throw Error(fmt::format("{} has no address: it is a placeholder or a CUDA array", what),
                "Engine::upload copies a CUDA array into plain memory");
  }
  throw Error(fmt::format("{} is on {}, and the plan runs on {}", what,
                          device_words(tensor.device(), tensor.ordinal()),
                          device_words(backend->device(), backend->ordinal())),
              "Engine::upload copies it there");
}

void Plan::Variants::check_input(const std::string& name, const Tensor& tensor) const {
  const auto planned = inputs_.find(name);
  if (planned == inputs_.end()) {
    throw Error(fmt::format("the plan has no input `{}`", name),
                inputs_.empty()
                    ? "name its inputs in ScriptOptions::tensors"
                    : fmt::format("its inputs are {}", fmt::join(std::views::keys(inputs_), ", ")));
  }
  if (!is_like(tensor, planned->second))
    refuse_unlike(fmt::format("the input `{}`", name), tensor, planned->second);
}

void Plan::Variants::check_inputs(const NamedTensors& inputs) const {
  for (const auto& [name, tensor] : inputs) {
    check_input(name, tensor);
    if (!can_reach(tensor)) refuse_unreachable(fmt::format("the input `{}`", name), tensor);
  }
  for (const auto& name : std::views::keys(inputs_)) {
    const auto times = std::ranges::count(inputs, name, &NamedTensors::value_type::first);
    if (times != 1)
      throw Error(fmt::format("the input `{}` is {}", name, times ? "given twice" : "not given"));
  }
}

void Plan::Variants::check_outputs(const std::vector<Tensor>& given,
                                   const NamedTensors& inputs) const {
  if (given.size() != outputs.size()) {
    throw Error(
        fmt::format("the plan has {} outputs, and {} were given", outputs.size(), given.size()));
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Tensor& output = given[i];
    const auto what = [&] { return fmt::format("output {}", i); };
    if (!is_like(output, outputs[i])) refuse_unlike(what(), output, outputs[i]);
    if (!can_reach(output)) refuse_unreachable(what(), output);
    if (!output.writable()) throw Error(what() + " is read-only");
    if (!has_separate_elements(output))
      throw Error(what() + " has elements that are misaligned, or that overlap");
    const auto keep_apart = [&](const Tensor& other, const auto& name) {
      if (!reaches_overlap(output, other)) return;
      throw Error(fmt::format("{} shares its range of memory with {}", what(), name()),
                  "kernels cannot work in place");
    };
    for (const auto& input : inputs)
      keep_apart(input.second, [&] { return fmt::format("the input `{}`", input.first); });
    for (std::size_t k = 0; k < i; ++k)
      keep_apart(given[k], [&] { return fmt::format("output {}", k); });
  }
}

std::vector<double> Plan::Variants::arguments(const Arguments* given) const {
  const auto count = [](const std::vector<double>& values) { return values.size(); };
  if (given && !std::ranges::equal(given->params, arguments_.params, {}, count, count)) {
    throw Error("these arguments do not match the script's params",
                "start from Program::arguments()");
  }
  return flatten(given ? *given : arguments_);
}

}  // namespace texelscope
