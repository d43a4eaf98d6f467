// Plans a warp once, then runs it on this program's own pitched buffers and stream.
#include <cuda_runtime_api.h>
#include <texelscope/texelscope.h>

#include <iostream>

int main() try {
  using namespace texelscope;
  constexpr int width = 4, height = 2;
  constexpr std::size_t row = width * sizeof(float);

  Requirements image = requirements({height, width}, "HW", DType::float32);
  const Program program("shift = param(0); sample(img, x + shift, y)[..., 0]",
                        {.tensors = {{"img", placeholder(image)}}});
  const Plan plan = Engine(BackendKind::cuda).plan(program);

  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  void *in = nullptr, *out = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&in, &pitch, row, height);
  cudaMallocPitch(&out, &pitch, row, height);
  image.strides[0] = static_cast<std::int64_t>(pitch);

  float pixels[height][width] = {{0, 10, 20, 30}, {40, 50, 60, 70}};
  cudaMemcpy2DAsync(in, pitch, pixels, row, row, height, cudaMemcpyHostToDevice, stream);
  plan.run({.inputs = {{"img", view_of(in, image, {Device::cuda})}},
            .outputs = {view_of(out, image, {Device::cuda})},
            .arguments = Arguments{.params = {{0.5}}},
            .stream = stream});
  cudaMemcpy2DAsync(pixels, row, out, pitch, row, height, cudaMemcpyDeviceToHost, stream);
  if (cudaStreamSynchronize(stream) != cudaSuccess) return 1;
  std::cout << view_of(pixels, requirements({height, width}, "HW", DType::float32)) << '\n';

  cudaFree(in);
  cudaFree(out);
  cudaStreamDestroy(stream);
} catch (const texelscope::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
