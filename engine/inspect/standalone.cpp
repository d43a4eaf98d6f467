// The parts of a standalone file: a preface, the headers that it needs, its kernels, and `launch`.
#include "engine/inspect/standalone.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "engine/core/embedded.h"
#include "engine/cuda/nvrtc.h"
#include "engine/cuda/texture_setup.h"
#include "engine/inspect/device_code.h"
#include "engine/inspect/text.h"

namespace texelscope {
/// launch_memory.cuh and launch_textures.cuh.
std::span<const EmbeddedFile> launch_support_files();
}  // namespace texelscope

namespace texelscope::inspect {
namespace {

using compiler::Instruction;
using compiler::ValueId;
using cuda::Parameter;

// The host computes with these too, for values that depend only on params.
constexpr std::string_view shared_headers[] = {"kernels/prelude.h", "kernels/arithmetic.h"};
// What `launch` itself mentions.
constexpr std::string_view launch_names[] = {"params", "stream",      "memory", "textures",
                                             "launch", "Params",      "Memory", "Textures",
                                             "dim3",   "texel_script"};

// A header of kernels/ as nvcc sees it, after those that it includes.
void inline_header(std::string_view path, std::set<std::string_view>& done, std::string& out) {
  if (!done.insert(path).second) return;
  const auto headers = kernel_headers();
  const auto file =
      std::ranges::find(headers, path.substr(path.find('/') + 1), &EmbeddedFile::name);
  const bool shared = std::ranges::contains(shared_headers, path);
  std::string own;
  enum class Branch { kept, dropped, unrelated };
  std::vector<Branch> branches;
  for (const auto line : lines_of(file->bytes)) {
    if (line.starts_with("#if")) {
      branches.push_back(line == "#ifdef __CUDACC__"    ? Branch::kept
                         : line == "#ifndef __CUDACC__" ? Branch::dropped
                                                        : Branch::unrelated);
    }
    const bool resolved = !branches.empty() && branches.back() != Branch::unrelated &&
                          (line.starts_with("#if") || line == "#else" || line == "#endif");
    if (resolved && line == "#else")
      branches.back() = branches.back() == Branch::kept ? Branch::dropped : Branch::kept;
    if (line == "#endif") branches.pop_back();
    if (resolved || std::ranges::contains(branches, Branch::dropped) || line == "#pragma once" ||
        line.starts_with("// clang-format") || (line.empty() && own.ends_with("\n\n"))) {
      continue;
    }
    if (line.starts_with("#include \"")) {
      inline_header(line.substr(10, line.size() - 11), done, out);
      continue;
    }
    std::string text(line);
    if (const auto at = text.find("TEXELSCOPE_INLINE"); shared && at != text.npos && text[0] != '#')
      text.insert(at, "__host__ ");
    if (text.starts_with("TEXELSCOPE_COLD")) text.insert(0, "[[maybe_unused]] ");
    own += text + '\n';
  }
  out += own + '\n';
}

// `items`, separated by commas, in lines that start with `indent` after the first.
std::string wrapped(std::string head, const std::vector<std::string>& items, std::size_t indent) {
  std::size_t column = head.size() - (head.rfind('\n') + 1);
  for (const auto& item : items) {
    if (&item != items.data()) head += ',';
    if (column + item.size() + 4 > 100) {
      head.append("\n").append(column = indent, ' ');
    } else if (&item != items.data()) {
      head += ' ';
    }
    head += item;
    column += item.size() + 2;
  }
  return head;
}

std::vector<std::string> element_literals(const Tensor& tensor) {
  const Tensor host = tensor.to_host();
  const DType type = host.dtype();
  std::vector<std::string> literals;
  for (std::int64_t i = 0; i < host.size(); ++i) {
    const auto* element = host.data() + i * size_of(type);
    graph::Scalar value;
    std::memcpy(&value.bits, element, size_of(type));
    if (graph::register_type(type) != type)
      value = graph::from_double(read_element(type, element), type);
    const auto text = cuda::literal(value, graph::register_type(type));
    literals.push_back(type == DType::float16 ? fmt::format("float16({})", text) : text);
  }
  return literals;
}

class Launcher {
 public:
  Launcher(const Program& program, const DeviceCode& code) : program_(program), code_(code) {
    for (const auto name : launch_names) taken_.emplace(name);
    for (const auto& kernel : code.kernels) {
      taken_.insert(kernel.main.name);
      if (kernel.finish) taken_.insert(kernel.finish->name);
      for (const auto& array : kernel.textures.arrays) taken_.insert(array.fill);
    }
    for (const auto& name : taken_) names_.take(name);
    declare_params();
    declare_buffers();
    for (std::size_t k = 0; k < code.kernels.size(); ++k) launch(k);
  }

  std::vector<Tensor> inputs;
  std::string description;  // of the arguments of `launch`

  std::string text() const {
    std::string support;
    if (uses_memory_ || uses_textures_)
      support += fmt::format("{}\n", launch_support_files()[0].bytes);
    if (uses_textures_) support += fmt::format("{}\n", launch_support_files()[1].bytes);
    auto parameters = parameters_;
    parameters.insert(parameters.end(), {"const Params& params = {}", "cudaStream_t stream = 0"});
    return fmt::format(
        "{}struct Params {{\n{}}};\n\n{}) {{\n{}{}{}"
        "  return cudaGetLastError();\n}}\n",
        support, fields_, wrapped("cudaError_t launch(", parameters, 4),
        uses_memory_ ? "  Memory memory(stream);\n" : "",
        uses_textures_ ? "  Textures textures(stream);\n" : "", body_);
  }

 private:
  std::string take(std::string_view wish) { return *taken_.insert(names_.take(wish)).first; }

  void declare_params() {
    cuda::Names names;
    names.take("Params");
    const auto literal = [](double value) {
      return cuda::literal(graph::Scalar::of(value), DType::float64);
    };
    arguments_ = {"params." + names.take("time")};
    if (program_.uses_time())
      fields_ += fmt::format("  double time = {};\n", literal(program_.arguments().time));
    for (const Param& param : program_.params()) {
      const auto name = names.take(param.name);
      std::vector<std::string> values;
      for (const double value : param.value) {
        arguments_.push_back(param.is_tuple ? fmt::format("params.{}[{}]", name, values.size())
                                            : "params." + name);
        values.push_back(literal(value));
      }
      fields_ += param.is_tuple ? fmt::format("  double {}[{}] = {{{}}};\n", name, values.size(),
                                              fmt::join(values, ", "))
                                : fmt::format("  double {} = {};\n", name, values[0]);
    }
  }

  std::string scratch(std::string_view wish, DType type, std::int64_t count,
                      std::string_view initial = {}) {
    uses_memory_ = true;
    const auto name = take(wish);
    body_ += fmt::format("  {0}* {1};\n  TEXELSCOPE_TRY(memory.allocate(&{1}, {2}{3}{4}));\n",
                         cuda::type_name(type), name, count, initial.empty() ? "" : ", ", initial);
    return name;
  }

  void declare_buffers() {
    const auto& buffers = code_.plan.buffers;
    buffers_.resize(buffers.size());
    const auto expose = [&](int index, std::string_view wish, const std::string& what) {
      const auto& buffer = buffers[index];
      buffers_[index] = take(wish);
      parameters_.push_back(fmt::format("{}{}* {}", buffer.source ? "const " : "",
                                        cuda::type_name(buffer.dtype), buffers_[index]));
      description += fmt::format("//   {}: {} {}, {}\n", buffers_[index], name_of(buffer.dtype),
                                 to_string(buffer.shape), comment_text(what));
    };
    for (const Input& input : program_.inputs()) {
      for (int i = 0; i < std::ssize(buffers); ++i) {
        const auto& source = buffers[i].source;
        if (!source || !buffers_[i].empty()) continue;
        const bool same = source->constant
                              ? source->constant->storage() == input.asset.tensor.storage()
                              : input.path.empty() && source->name == input.binding_name();
        if (!same) continue;
        expose(i, input.name.empty() ? "input" : input.name,
               input.path.empty() ? "an input" : "as stored in " + input.path.filename().string());
        inputs.push_back(input.asset.tensor);
      }
    }
    const int output = code_.plan.outputs[0];
    expose(output, buffers[output].name.empty() ? "out" : buffers[output].name, "the result");
    for (int i = 0; i < std::ssize(buffers); ++i) {
      const auto& buffer = buffers[i];
      if (!buffers_[i].empty()) continue;
      const auto wish = buffer.name.empty() ? "temporary" : buffer.name;
      if (buffer.shares >= 0) {
        buffers_[i] = fmt::format("reinterpret_cast<{}*>({})", cuda::type_name(buffer.dtype),
                                  buffers_[buffer.shares]);
        continue;
      }
      const auto table = buffer.source ? take(wish + "_values") : "";
      if (buffer.source) {
        body_ += wrapped(fmt::format("  static const {} {}[] = {{", cuda::type_name(buffer.dtype),
                                     table),
                         element_literals(*buffer.source->constant), 6) +
                 "};\n";
      }
      buffers_[i] = scratch(wish, buffer.dtype, element_count(buffer.shape), table);
    }
  }

  // The part of a kernel that the host computes, as a kernel of its own, so that the emitter's
  // Body can write it. What no param changes is a literal.
  compiler::Kernel host_part(std::size_t k, const std::vector<ValueId>& wanted) const {
    compiler::Kernel host = code_.plan.kernels[k];
    const auto changes = depends_on_arguments(host);
    std::vector<bool> needed(changes.size());
    for (const auto id : wanted) needed[id] = true;
    for (auto id = std::ssize(needed); id-- > 0;) {
      Instruction& instruction = host.instructions[id];
      if (!needed[id] || !changes[id])
        instruction = {.type = instruction.type, .value = code_.values[k][id]};
      if (instruction.kind == Instruction::Kind::operation)
        instruction.varies = compiler::on_device;
      for (const auto from : instruction.operands) needed[from] = true;
      auto& name = host.origins[id].name;
      if (taken_.contains(name)) name += "_value";
    }
    host.reads.clear();
    host.results = {{.buffer = host.results[0].buffer, .values = wanted}};
    if (!wanted.empty()) host.results[0].base = wanted[0];
    return host;
  }

  std::string make_array(const cuda::ArrayPlan& array) {
    uses_textures_ = true;
    const auto& texels = array.texels;
    const auto name = take(buffers_[texels.buffer] + "_array");
    const auto surface = take(buffers_[texels.buffer] + "_surface");
    const cuda::ArraySetup setup = cuda::set_up(texels);
    auto arguments = cuda::runtime_arguments(setup.array);
    arguments.insert(arguments.begin(), {"&" + name, "&" + surface});
    body_ += fmt::format("  cudaArray_t {};\n  cudaSurfaceObject_t {};\n{}));\n", name, surface,
                         wrapped("  TEXELSCOPE_TRY(textures.make_array(", arguments, 6));
    body_ += fmt::format(
        "  {}<<<dim3({}), dim3({}), 0, stream>>>(\n"
        "      {}, Texture<{}>{{{} + {}, {{{}}}, {{{}}}, {}}});\n",
        array.fill, fmt::join(setup.fill_grid, ", "), fmt::join(setup.fill_block, ", "), surface,
        cuda::type_name(texels.dtype), buffers_[texels.buffer], texels.origin,
        fmt::join(texels.size, ", "), fmt::join(texels.stride, ", "), texels.channel_stride);
    return name;
  }

  void make_object(const cuda::ObjectPlan& object, const std::string& name,
                   const std::string& array, const cuda::ArrayTexels& texels,
                   const cuda::Body& host) {
    body_ += "    {\n      cudaTextureDesc description = {};\n";
    const auto set = [&](const std::string& field, std::string_view value) {
      body_ += fmt::format("      description.{} = {};\n", field, value);
    };
    for (const auto& [member, value] :
         cuda::runtime_members(cuda::set_up(object), cuda::set_up(texels).array.Format))
      set(member, value);
    for (std::size_t c = 0; c < object.border.size(); ++c) {
      const auto& value = host.text(object.border[c]);
      if (!std::ranges::contains(object.sampler.address, kernels::Address::border)) break;
      set(fmt::format("borderColor[{}]", c),
          object.border_scale == 1 ? value : fmt::format("({}) / {}", value, object.border_scale));
    }
    body_ += fmt::format(
        "      TEXELSCOPE_TRY(textures.make_object(&{}, {}, description));\n    }}\n", name, array);
  }

  void launch(std::size_t k) {
    const auto& source = code_.kernels[k];
    const auto& geometry = source.geometry;
    std::map<int, std::string> partials;
    for (const auto& result : code_.plan.kernels[k].results) {
      const auto& buffer = code_.plan.buffers[result.buffer];
      partials[result.buffer] = geometry.parts == 1
                                    ? buffers_[result.buffer]
                                    : scratch("partial_totals", buffer.dtype,
                                              geometry.parts * element_count(buffer.shape));
    }
    std::vector<std::string> arrays, objects;
    for (const auto& array : source.textures.arrays) arrays.push_back(make_array(array));
    std::vector<ValueId> wanted;
    for (const auto& object : source.textures.objects) {
      objects.push_back(take("texture_object"));
      body_ += fmt::format("  cudaTextureObject_t {};\n", objects.back());
      wanted.insert(wanted.end(), object.border.begin(), object.border.end());
    }
    for (const Parameter& parameter : source.main.parameters) {
      if (parameter.kind == Parameter::Kind::value) wanted.push_back(parameter.index);
    }

    const compiler::Kernel part = host_part(k, wanted);
    const cuda::Body host(code_.plan, part, 1, "");
    body_ += "  {\n";
    for (const Parameter& value : host.values) {
      body_ += fmt::format("    const double {} = {};\n", value.name,
                           arguments_[part.instructions[value.index].index]);
    }
    for (const auto& line : host.each) body_ += fmt::format("    {}\n", line.text);
    for (std::size_t i = 0; i < objects.size(); ++i) {
      const auto& object = source.textures.objects[i];
      make_object(object, objects[i], arrays[object.array],
                  source.textures.arrays[object.array].texels, host);
    }
    const auto call = [&](const cuda::Entry& entry, const std::string& shape) {
      std::vector<std::string> arguments;
      for (const auto& [kind, type, name, index, count] : entry.parameters) {
        using enum Parameter::Kind;
        const auto text = kind == buffer    ? buffers_[index]
                          : kind == partial ? partials[index]
                          : kind == texture ? objects[index]
                          : kind == number  ? fmt::to_string(count)
                                            : host.text(index);
        arguments.push_back(text.contains(name) ? text : fmt::format("/*{}=*/{}", name, text));
      }
      body_ += wrapped(fmt::format("    {}<<<{}, 0, stream>>>(", entry.name, shape), arguments, 8) +
               ");\n";
    };
    call(source.main, fmt::format("dim3({}), dim3({}, {})", fmt::join(geometry.grid, ", "),
                                  geometry.block[0], geometry.block[1]));
    if (geometry.parts > 1)
      call(*source.finish, fmt::format("{}, {}", geometry.finish_blocks, cuda::finish_threads));
    body_ += "  }\n";
  }

  const Program& program_;
  const DeviceCode& code_;
  cuda::Names names_;
  std::set<std::string> taken_;
  std::vector<std::string> arguments_;  // for each of a run's, its member of `params`
  std::vector<std::string> buffers_;    // for each of the plan's, an expression
  std::vector<std::string> parameters_;
  std::string fields_, body_;
  bool uses_memory_ = false, uses_textures_ = false;
};

std::string banner(std::string_view title) {
  return fmt::format("// {:-<97}\n\n", fmt::format("---- {} ", title));
}

}  // namespace

Standalone make_standalone(const Program& program, const Output& output, std::string_view title) {
  const DeviceCode code = device_code(program, output, Numbers::literals);
  Launcher launcher(program, code);
  std::string text = fmt::format(
      R"(// Written by Texelscope from: {}
//
// Compile it with
//   nvcc -std=c++20 --fmad=false -arch=native -c THIS_FILE.cu
// Without --fmad=false, nvcc fuses multiplications with additions, which changes the last bits.
//
// texel_script::launch, at the end, queues the work on a stream. Its arguments are dense, row-major
// arrays in device memory, aligned as cudaMalloc aligns them, and with exactly these shapes:
{}//
// The script:
)",
      comment_text(title), launcher.description);
  for (const auto line : lines_of(program.text()))
    text += line.empty() ? "//\n" : fmt::format("//   {}\n", comment_text(line));
  text += "\n#include <cuda_runtime.h>\n\n#include <vector>\n\n" + banner("Device functions");
  std::set<std::string_view> done;
  for (const auto header : shared_headers) inline_header(header, done, text);
  for (const auto& header : code.headers) inline_header(header, done, text);
  text += banner("The script's kernels") + "namespace texel_script {\n\n";
  for (const auto& line : code.lines) text += line.text + '\n';
  text += '\n' + banner("Launching") + launcher.text() + "\n}  // namespace texel_script\n";
  return {std::move(text), std::move(launcher.inputs)};
}

}  // namespace texelscope::inspect
