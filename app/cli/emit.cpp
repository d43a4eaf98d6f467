// `emit`: a script's kernels as CUDA, PTX, SASS or a page; or its graph or plan.
#include "engine/inspect/emit.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/overwrites.h"
#include "app/paths.h"
#include "engine/core/files.h"
#include "engine/cuda/device.h"
#include "engine/cuda/nvrtc.h"

namespace texelscope::cli {
namespace {

std::string architecture_of(const Source& source) {
  source.engine();  // throws unless the device is there
  const auto devices = cuda::list_devices().devices;
  return std::ranges::find(devices, *source.device, &cuda::DeviceInfo::ordinal)->architecture;
}

}  // namespace

Action emit_command(Flags& flags) {
  struct Settings {
    inspect::Format format = inspect::Format::cuda;
    std::string architecture;
    std::string variable;
    std::string path = "-";
  };
  const auto settings = std::make_shared<Settings>();
  auto& source = flags.source();
  flags.option(
      "--as", "FORMAT",
      "cuda for a standalone .cu file; ptx or sass; html for a page that links them; graph or plan "
      "for what the compiler makes of the script",
      [=](const std::string& text) {
        check_choice(text, inspect::format_names);
        settings->format = inspect::format_named(text);
      },
      Flags::Times::required);
  flags.option("--arch", "sm_NN",
               "The architecture to compile for; that of --device, or else sm_90",
               [=](const std::string& text) {
                 const auto known = cuda::architectures();
                 check_choice(text, std::vector<std::string_view>(known.begin(), known.end()));
                 settings->architecture = text;
               });
  flags.option("--variable", "NAME", "Compute this variable, and not the result",
               settings->variable);
  flags.option("-o,--output", "PATH", "The file to write; standard output by default",
               settings->path);
  return [settings, &source] {
    const Program program = source.program();
    if (settings->path != "-") check_output(source, program, settings->path);
    inspect::ListingOptions listing{.tools = environment_prefix() / "bin"};
    if (source.device) listing.architecture = architecture_of(source);
    if (!settings->architecture.empty()) listing.architecture = settings->architecture;
    const auto title = source.expression ? "-e" : source.files[0].filename().string();
    const auto text =
        inspect::emit(program, {settings->variable}, settings->format, listing, title);
    if (settings->path == "-") {
      fmt::print("{}", text);
    } else {
      replace_file(settings->path, text);
    }
    return 0;
  };
}

}  // namespace texelscope::cli
