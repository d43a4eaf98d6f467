// `emit`: a script's kernels as CUDA, PTX, SASS or a page.
#include "engine/inspect/emit.h"

#include <fmt/format.h>

#include <memory>

#include "app/cli/command.h"
#include "app/paths.h"
#include "engine/core/files.h"
#include "engine/cuda/nvrtc.h"

namespace texelscope::cli {

Action emit_command(Flags& flags) {
  struct Settings {
    inspect::Format format = inspect::Format::cuda;
    inspect::ListingOptions listing;
    std::string variable;
    std::string path = "-";
  };
  const auto settings = std::make_shared<Settings>();
  auto& source = flags.source();
  flags.option(
      "--as", "cuda|ptx|sass|html",
      "A standalone .cu file, assembly, or a page that links them all",
      [=](const std::string& text) {
        const auto& names = inspect::format_names;
        check_choice(text, names);
        settings->format =
            static_cast<inspect::Format>(std::ranges::find(names, text) - names.begin());
      },
      Flags::Times::required);
  flags.option("--arch", "sm_NN", "The architecture to compile for; sm_90 by default",
               [=](const std::string& text) {
                 const auto known = cuda::architectures();
                 check_choice(text, std::vector<std::string_view>(known.begin(), known.end()));
                 settings->listing.architecture = text;
               });
  flags.option("--variable", "NAME", "Compute this variable, and not the result",
               settings->variable);
  flags.option("-o,--output", "PATH", "The file to write; standard output by default",
               settings->path);
  return [settings, &source] {
    const Program program = source.program();
    std::error_code absent;
    if (!source.files.empty() &&
        std::filesystem::equivalent(source.files[0], settings->path, absent))
      throw UsageError("--output: that is the script itself");
    settings->listing.tools = environment_prefix() / "bin";
    const auto title = source.expression ? "-e" : source.files[0].filename().string();
    const auto text =
        inspect::emit(program, {settings->variable}, settings->format, settings->listing, title);
    if (settings->path == "-") {
      fmt::print("{}", text);
    } else {
      replace_file(settings->path, text);
    }
    return 0;
  };
}

}  // namespace texelscope::cli
