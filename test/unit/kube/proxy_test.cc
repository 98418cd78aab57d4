#include "kube/api/proxy.h"

#include <gtest/gtest.h>

#include "test/harness/files.h"

namespace plimsoll::test {
namespace {

TEST(Proxy, NoProxyIsReadAsGoReadsIt) {
  const struct {
    const char* list;
    const char* host;
    bool want;
  } cases[] = {
      {"*", "api.example", true},
      {"a.example, *", "api.example", true},
      {"a.example", "A.Example", true},
      {"a.example", "api.a.example", true},
      {"a.example", "beta.example", false},
      {".a.example", "a.example", false},
      {"*.a.example", "api.a.example", true},
      {"a.example:6443", "a.example", true},
      {"a.example:443", "a.example", false},
      {"a.example b.example", "b.example", false},
      {"192.0.2.0/24", "192.0.2.7", true},
      {"192.0.2.0/25", "192.0.2.200", false},
      {"192.0.2.7:6443", "192.0.2.7", true},
      {"2.7", "192.0.2.7", false},
      {"2001:db8::/32", "[2001:db8::1]", true},
      {"[2001:db8:0::1]:6443", "[2001:db8::1]", true},
      {"::/0", "192.0.2.7", false},
      {",", "a.example", false},
  };
  for (const auto& c : cases)
    EXPECT_EQ(kube::IsExempt({"https", c.host, "6443"}, c.list), c.want) << c.list << " " << c.host;
}

TEST(Proxy, UpperCaseComesFirstAndAllProxyIsIgnored) {
  const ScopedVariable variables[] = {{"HTTPS_PROXY", "upper"}, {"https_proxy", "lower"},
                                      {"HTTP_PROXY", ""},       {"http_proxy", ""},
                                      {"ALL_PROXY", "all"},     {"NO_PROXY", "a.example"},
                                      {"no_proxy", "b.example"}};
  EXPECT_EQ(kube::ProxyFromEnvironment({"https", "b.example", "443"}), "upper");
  EXPECT_EQ(kube::ProxyFromEnvironment({"https", "a.example", "443"}), "");
  EXPECT_EQ(kube::ProxyFromEnvironment({"http", "b.example", "80"}), "");
  EXPECT_EQ(kube::ProxyFromEnvironment({"https", "127.0.0.2", "443"}), "");
}

}  // namespace
}  // namespace plimsoll::test
