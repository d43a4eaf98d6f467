#include "app/serve/access.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <array>

#include "engine/core/diagnostic.h"

namespace texelscope::serve {
namespace {

/// Any port will do, since `ssh -L` may forward another. Any other name is a site's own, which it
/// has pointed at this machine.
bool is_loopback(std::string_view host) {
  if (const auto last = host.find_last_not_of("0123456789");
      last != std::string_view::npos && host[last] == ':') {
    host = host.substr(0, last);
  }
  return host == "127.0.0.1" || host == "localhost" || host == "[::1]";
}

/// In a time that does not tell how much of it was right.
bool is_token(std::string_view given, std::string_view token) {
  if (given.size() != token.size()) return false;
  int differences = 0;
  for (std::size_t i = 0; i < token.size(); ++i) differences |= given[i] ^ token[i];
  return differences == 0;
}

}  // namespace

std::string make_token() {
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw Error("the system gave no random bytes");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::optional<Refusal> check_access(const Credentials& given, std::string_view token) {
  if (!is_loopback(given.host)) {
    return Refusal{403, "Texelscope answers only to 127.0.0.1 and localhost.\n"};
  }
  if (!given.origin.empty() && given.origin != "http://" + given.host) {
    return Refusal{403, "Texelscope answers only to its own page.\n"};
  }
  if (!is_token(given.token, token)) {
    return Refusal{403, "Open the whole URL that `texelscope serve` printed, with its token.\n"};
  }
  return {};
}

}  // namespace texelscope::serve
