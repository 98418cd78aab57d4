#include "kube/api/proxy.h"

#include <arpa/inet.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <vector>

#include "absl/numeric/int128.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace plimsoll::kube {
namespace {

// An IPv4 address is in its IPv6 form, so that both spellings of it are equal.
using Address = absl::uint128;

std::optional<Address> AddressIn(absl::string_view host) {
  const std::string bare(absl::StripSuffix(absl::StripPrefix(host, "["), "]"));
  in6_addr bytes{};
  if (inet_pton(AF_INET6, (absl::StrContains(bare, ':') ? bare : "::ffff:" + bare).c_str(),
                &bytes) != 1) {
    return std::nullopt;
  }
  Address address = 0;
  for (const uint8_t byte : bytes.s6_addr) address = address << 8 | byte;
  return address;
}

bool IsVersion4(Address address) { return (address >> 32) == 0xffff; }

bool IsInRange(Address address, absl::string_view range) {
  const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(range, '/');
  const std::optional<Address> first = AddressIn(parts.first);
  const int width = absl::StrContains(parts.first, ':') ? 128 : 32;
  int bits = 0;
  if (!first || !absl::SimpleAtoi(parts.second, &bits) || bits < 0 || bits > width) return false;
  return IsVersion4(address) == IsVersion4(*first) &&
         (bits == 0 || ((address ^ *first) >> (width - bits)) == 0);
}

// "example.com" stands for that host and those below it, ".example.com" and "*.example.com" only
// for those below. A name never stands for an address.
bool EntryMatches(absl::string_view entry, const Destination& server) {
  if (entry == "*") return true;
  const std::optional<Address> address = AddressIn(server.host);
  if (absl::StrContains(entry, '/')) return address && IsInRange(*address, entry);
  if (std::ranges::count(entry, ':') == 1 || absl::StrContains(entry, "]:")) {
    const size_t colon = entry.rfind(':');
    if (colon + 1 < entry.size() && entry.substr(colon + 1) != server.port) return false;
    entry = entry.substr(0, colon);
  }
  if (address || entry.empty()) return address && address == AddressIn(entry);
  if (absl::StartsWith(entry, "*.")) entry.remove_prefix(1);
  if (entry[0] == '.') return absl::EndsWithIgnoreCase(server.host, entry);
  return absl::EndsWithIgnoreCase("." + server.host, "." + std::string(entry));
}

// The name in upper case comes first.
std::string Variable(const std::string& name) {
  for (const std::string& spelling : {name, absl::AsciiStrToLower(name)}) {
    const char* value = std::getenv(spelling.c_str());
    if (value != nullptr && *value != '\0') return value;
  }
  return "";
}

}  // namespace

bool Destination::IsLoopback() const {
  const std::optional<Address> address = AddressIn(host);
  return host == "localhost" || (address && (*address == 1 || IsInRange(*address, "127.0.0.0/8")));
}

bool IsExempt(const Destination& server, absl::string_view no_proxy) {
  const std::vector<absl::string_view> entries = absl::StrSplit(no_proxy, ',');
  return std::ranges::any_of(entries, [&](absl::string_view entry) {
    return EntryMatches(absl::StripAsciiWhitespace(entry), server);
  });
}

std::string ProxyFromEnvironment(const Destination& server) {
  if (server.IsLoopback() || IsExempt(server, Variable("NO_PROXY"))) return "";
  return Variable(server.scheme == "https" ? "HTTPS_PROXY" : "HTTP_PROXY");
}

}  // namespace plimsoll::kube
