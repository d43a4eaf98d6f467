// A user's mistake: where it is, its cause, and a way out.
#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace texelscope {

/// Half-open byte offsets into a script.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  bool operator==(const Span&) const = default;
};

/// Both count from 1; a column counts characters, not bytes.
struct Position {
  int line = 1;
  int column = 1;
};

Position position_of(std::string_view text, std::uint32_t offset);

struct Diagnostic {
  std::string message;
  std::string hint = {};          // the way out; may be empty
  std::optional<Span> span = {};  // absent when the fault is not in a script
};

/// "name:2:7: error: ...", then an excerpt of the line, an underline and the hint.
std::string render(const Diagnostic& diagnostic, std::string_view text, std::string_view name,
                   std::string_view severity = "error");

/// A fault in a script or a file. `what()` is the message and the hint.
class Error : public std::runtime_error {
 public:
  explicit Error(Diagnostic diagnostic);
  explicit Error(std::string message, std::string hint = {}, std::optional<Span> span = {});
  const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

/// CUDA is absent, out of memory or has failed. The same work may still run on the CPU.
class DeviceError : public Error {
 public:
  using Error::Error;
};

/// Thrown by long work whose stop token was triggered.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "cancelled"; }
};

}  // namespace texelscope
