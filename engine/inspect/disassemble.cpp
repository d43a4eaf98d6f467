// Running nvdisasm on files that exist only in memory.
#include "engine/inspect/disassemble.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "engine/core/diagnostic.h"
#include "engine/core/files.h"

namespace texelscope::inspect {
namespace {

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

std::unique_ptr<std::FILE, Close> memory_file(std::string_view bytes = "") {
  std::unique_ptr<std::FILE, Close> file(fdopen(memfd_create("nvdisasm", MFD_CLOEXEC), "w+"));
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0) {
    throw Error(fmt::format("cannot disassemble: {}", std::generic_category().message(errno)));
  }
  return file;
}

}  // namespace

std::string disassemble(const std::filesystem::path& program, std::string_view cubin) {
  const std::array streams = {memory_file(cubin), memory_file(), memory_file()};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i)
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[i].get()), i);
  const char* arguments[] = {program.c_str(), "--print-code", "--print-line-info-ptx", "/dev/stdin",
                             nullptr};
  pid_t child = 0;
  const int failure = posix_spawnp(&child, program.c_str(), &actions, nullptr,
                                   const_cast<char* const*>(arguments), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw Error(fmt::format("cannot run {}: {}", program.string(),
                            std::generic_category().message(failure)),
                "SASS needs nvdisasm, which is in the CUDA Toolkit and in cuda-nvdisasm");
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  const auto written = [&](int stream) {
    return read_file(fmt::format("/dev/fd/{}", fileno(streams[stream].get())));
  };
  if (status != 0) throw Error(fmt::format("nvdisasm failed: {:.200}", written(STDERR_FILENO)));
  return written(STDOUT_FILENO);
}

}  // namespace texelscope::inspect
