// The installed headers under nvcc: tensors of every size print and index, on either device.
#include <texelscope/texelscope.h>

#include <cstdint>
#include <iostream>

using namespace texelscope;

namespace {

__global__ void negate(std::int32_t* values) { values[threadIdx.x] = -values[threadIdx.x]; }

void show(const Tensor& tensor) {
  std::cout << tensor.layout() << ' ' << to_string(tensor.shape()) << ' ' << tensor;
  if (tensor.size() > 0) std::cout << " ends in " << tensor.at(Shape(tensor.rank(), -1));
  std::cout << '\n';
}

}  // namespace

int main() {
  const Engine engine;
  for (const std::int64_t n : {0, 1, 5}) {
    Tensor counts({n}, "N", DType::int32);
    for (std::int64_t i = 0; i < n; ++i) counts.set({i}, -1.0 - i);
    Tensor there = engine.upload(counts);
    if (there.device() == Device::cuda && n > 0) {
      negate<<<1, n>>>(there.data<std::int32_t>());
      if (cudaDeviceSynchronize() != cudaSuccess) return 1;
    } else {
      for (std::int64_t i = 0; i < n; ++i) there.set({i}, -there.at({i}));
    }
    show(there);
  }

  const Requirements needs = requirements({1, 3}, "HW", DType::int32, {256, 32});
  Tensor padded(needs);
  padded.set({0, 2}, 7);
  std::cout << to_string(needs.strides) << ' ' << needs.bytes << ' '
            << reinterpret_cast<std::uintptr_t>(padded.data()) % 256 << '\n';
  show(padded);
  show(engine.upload(padded));
  std::cerr << (engine.device() == Device::cuda ? "cuda" : "cpu") << '\n';
}
