// Who may use the server. It reads and writes the user's files, so this is asked of every request.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace texelscope::serve {

/// What a request says of itself. Each is empty if it is not there.
struct Credentials {
  std::string token, host, origin;
};

struct Refusal {
  int status;
  std::string_view reason;
};

/// 128 random bits, in hexadecimal.
std::string make_token();
std::optional<Refusal> check_access(const Credentials& given, std::string_view token);

}  // namespace texelscope::serve
