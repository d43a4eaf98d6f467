// The commands that the viewer carries out: opening it, `serve`, `screenshot` and `devices`.
#include <fmt/format.h>

#include <memory>

#include "app/cli/command.h"
#include "app/serve/serve.h"
#include "app/ui/viewer.h"
#include "engine/io/glob.h"
#include "engine/io/text.h"

namespace texelscope::cli {
namespace {

ui::ViewerOptions viewer_options(Source& source) {
  if (source.expression) source.require();
  if (source.files.size() == 1 && source.files[0] == "-") {
    return {{}, source.text(), source.options, source.backend, source.device};
  }
  for (const auto& file : source.files) {
    std::error_code error;
    if (std::filesystem::exists(file, error) || io::is_glob(file)) continue;
    if (!file.has_extension() && !file.has_parent_path()) {
      throw UsageError(fmt::format("{:?} is neither a command nor a file", file.string()));
    }
    throw Error(fmt::format("cannot read {}: there is no such file", file.string()));
  }
  return {source.files, source.expression, source.options, source.backend, source.device};
}

}  // namespace

Action view_command(Flags& flags) {
  return [&source = flags.source()] {
    ui::run_viewer(viewer_options(source));
    return 0;
  };
}

Action serve_command(Flags& flags) {
  const auto port = std::make_shared<int>();
  auto& source = flags.source();
  flags.option(
      "--port", "N", "The port to listen on, at 127.0.0.1; by default any that is free",
      [=](const std::string& text) { *port = static_cast<int>(to_integer(text, 0, 65535)); });
  return [port, &source] {
    serve::run_server(viewer_options(source), *port);
    return 0;
  };
}

Action screenshot_command(Flags& flags) {
  struct Settings {
    std::string png;
    Size window = {1600, 900};
  };
  const auto settings = std::make_shared<Settings>();
  auto& source = flags.source();
  flags.option("-o,--output", "PNG", "The picture to write", settings->png, Flags::Times::required);
  flags.option("--window", "WxH", "The size of the window; 1600x900 by default",
               [=](const std::string& text) { settings->window = to_size(text); });
  return [settings, &source] {
    if (io::extension_of(settings->png) != ".png") {
      throw UsageError("--output: a screenshot's name ends in .png");
    }
    ui::screenshot(viewer_options(source), settings->png, settings->window);
    return 0;
  };
}

Action devices_command(Flags& /*flags*/) {
  return [] {
    fmt::print("{}", ui::describe_devices());
    return 0;
  };
}

}  // namespace texelscope::cli
