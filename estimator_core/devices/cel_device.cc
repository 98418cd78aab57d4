#include "estimator_core/devices/cel_device.h"

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "estimator_core/base/errors.h"
#include "estimator_core/devices/cel_quantity.h"
#include "estimator_core/devices/cel_semver.h"

namespace plimsoll::internal {
namespace {

// Of a map that holds all domains.
constexpr uint64_t kDeviceWeight = 32 << 10;

// The domains, or the names in one domain: in order, and each followed by a slash.
std::string ListedNames(const DeviceQuestion& question, absl::string_view driver,
                        const Device& device) {
  std::set<absl::string_view> names;
  const auto add = [&](absl::string_view name) {
    const size_t slash = name.find('/');
    const bool is_bare = slash == absl::string_view::npos;
    const absl::string_view domain = is_bare ? driver : name.substr(0, slash);
    if (question.type == DeviceQuestion::Type::kDomains) {
      names.insert(domain);
    } else if (domain == question.subject) {
      names.insert(is_bare ? name : name.substr(slash + 1));
    }
  };
  if (question.of_capacity) {
    for (const DeviceCapacity& capacity : device.traits->capacity) add(capacity.name);
  } else {
    for (const PackedLabels* attributes : {&device.attributes, &device.traits->attributes})
      attributes->ForEach([&](const PackedLabels::Label& label) { add(label.first); });
  }
  std::string listed;
  for (const absl::string_view name : names) {
    // No valid name has a second slash.
    if (!absl::StrContains(name, '/')) absl::StrAppend(&listed, name, "/");
  }
  return listed;
}

// An attribute as it is stored, or the bytes of a capacity's thousandths. Empty if there is none.
absl::string_view StoredValue(const DeviceQuestion& question, absl::string_view driver,
                              const Device& device, std::string& buffer) {
  const absl::string_view name = NameWithin(driver, question.subject);
  if (!question.of_capacity) return device.Attribute(name).value_or("");
  for (const DeviceCapacity& capacity : device.traits->capacity) {
    if (capacity.name != name) continue;
    const absl::int128 millis = capacity.value.millis();
    return buffer.assign(reinterpret_cast<const char*>(&millis), sizeof(millis));
  }
  return "";
}

cel::Value CapacityValue(absl::string_view stored) {
  absl::int128 millis = 0;
  stored.copy(reinterpret_cast<char*>(&millis), sizeof(millis));
  return CelQuantity(Quantity::FromMillis(millis));
}

cel::Value AttributeValue(absl::string_view name, absl::string_view stored) {
  const absl::string_view text = stored.substr(1);
  switch (static_cast<AttributeType>(stored[0])) {
    case AttributeType::kInt:
      if (int64_t number = 0; absl::SimpleAtoi(text, &number)) return cel::Value::Int(number);
      break;
    case AttributeType::kBool:
      return cel::Value::Bool(text == "true");
    case AttributeType::kString:
      return cel::Value::String(text);
    case AttributeType::kVersion:
      return CelSemver(text);
    case AttributeType::kOther:
      break;
  }
  return cel::Value::NotModelled(absl::StrCat("the type of attribute ", Quoted(name)));
}

std::vector<cel::Value> NamesIn(absl::string_view listed) {
  std::vector<cel::Value> names;
  for (const absl::string_view name : absl::StrSplit(listed, '/'))
    names.push_back(cel::Value::String(name));
  names.pop_back();
  return names;
}

// The attributes or capacities of one domain.
class DomainEntries final : public cel::Map {
 public:
  DomainEntries(AskDevice ask, bool of_capacity, cel::Value domain)
      : ask_(ask), of_capacity_(of_capacity), domain_(std::move(domain)) {}

  std::optional<cel::Value> Find(const cel::Value& key) const override {
    const absl::string_view stored = AskAbout(DeviceQuestion::Type::kValue, key);
    if (stored.empty()) return std::nullopt;
    return of_capacity_ ? CapacityValue(stored) : AttributeValue(key.text(), stored);
  }
  bool Contains(const cel::Value& key) const override {
    return !AskAbout(DeviceQuestion::Type::kHasName, key).empty();
  }
  std::vector<cel::Value> Keys() const override {
    if (!IsName(domain_)) return {};
    return NamesIn(ask_({DeviceQuestion::Type::kNames, of_capacity_, std::string(domain_.text())}));
  }

  // No valid domain or name is this long. The bound keeps questions small.
  static bool IsName(const cel::Value& key) {
    return key.is(cel::Kind::kString) && key.text().size() < 256 &&
           !absl::StrContains(key.text(), '/');
  }

 private:
  absl::string_view AskAbout(DeviceQuestion::Type type, const cel::Value& key) const {
    if (!IsName(domain_) || !IsName(key)) return "";
    return ask_({type, of_capacity_, absl::StrCat(domain_.text(), "/", key.text())});
  }

  AskDevice ask_;
  bool of_capacity_;
  cel::Value domain_;
};

// `device.attributes` or `device.capacity`. Any domain can be looked up, and has() agrees, but `in`
// and loops see only those that are used.
class DeviceDomains final : public cel::Map {
 public:
  DeviceDomains(AskDevice ask, bool of_capacity) : ask_(ask), of_capacity_(of_capacity) {}

  std::optional<cel::Value> Find(const cel::Value& key) const override {
    return cel::Value::OfMap(std::make_shared<DomainEntries>(ask_, of_capacity_, key));
  }
  bool Contains(const cel::Value& key) const override {
    return !DomainEntries(ask_, of_capacity_, key).Keys().empty();
  }
  bool Has(const cel::Value& /*key*/) const override { return true; }
  std::vector<cel::Value> Keys() const override {
    return NamesIn(ask_({DeviceQuestion::Type::kDomains, of_capacity_}));
  }
  uint64_t Weight() const override { return kDeviceWeight; }

 private:
  AskDevice ask_;
  bool of_capacity_;
};

class DeviceFields final : public cel::Map {
 public:
  explicit DeviceFields(AskDevice ask) : ask_(ask) {}

  std::optional<cel::Value> Find(const cel::Value& key) const override {
    const absl::string_view field = key.is(cel::Kind::kString) ? key.text() : "";
    if (field == "driver") return cel::Value::String(ask_({DeviceQuestion::Type::kDriver}));
    if (field == "allowMultipleAllocations")
      return cel::Value::Bool(!ask_({DeviceQuestion::Type::kIsShared}).empty());
    if (field != "attributes" && field != "capacity") return std::nullopt;
    return cel::Value::OfMap(std::make_shared<DeviceDomains>(ask_, field == "capacity"));
  }
  std::vector<cel::Value> Keys() const override {
    return NamesIn("allowMultipleAllocations/attributes/capacity/driver/");
  }
  uint64_t Weight() const override { return kDeviceWeight; }

 private:
  AskDevice ask_;
};

}  // namespace

absl::string_view AnswerOf(const DeviceQuestion& question, absl::string_view driver,
                           const Device& device, std::string& buffer) {
  switch (question.type) {
    case DeviceQuestion::Type::kDriver:
      return driver;
    case DeviceQuestion::Type::kIsShared:
      return device.traits->allows_multiple_allocations ? "yes" : "";
    case DeviceQuestion::Type::kValue:
      return StoredValue(question, driver, device, buffer);
    case DeviceQuestion::Type::kHasName:
      return StoredValue(question, driver, device, buffer).empty() ? "" : "yes";
    case DeviceQuestion::Type::kNames:
    case DeviceQuestion::Type::kDomains:
      break;
  }
  return buffer = ListedNames(question, driver, device);
}

cel::Value CelDevice(AskDevice ask) {
  return cel::Value::OfMap(std::make_shared<DeviceFields>(ask));
}

const cel::Environment& SelectorEnvironment() {
  static const cel::Environment* const kEnvironment = [] {
    const auto type = cel::Type::Named;
    auto* environment = new cel::Environment;
    environment->variables.emplace_back("device", type("Device"));
    environment->objects["Device"] = {{"driver", type("string")},
                                      {"allowMultipleAllocations", type("bool")},
                                      {"attributes", type("map(string,map(string,dyn))")},
                                      {"capacity", type("map(string,map(string,Quantity))")}};
    for (const auto& part : {CelQuantityFunctions(), CelSemverFunctions()})
      environment->functions.insert(environment->functions.end(), part.begin(), part.end());
    return environment;
  }();
  return *kEnvironment;
}

}  // namespace plimsoll::internal
