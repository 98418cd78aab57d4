#pragma once

#include <google/protobuf/descriptor.h>

#include <vector>

#include "absl/strings/string_view.h"

namespace plimsoll::kube {

// What binding needs of a message's descriptor, in a form that is quick to look through.
struct Layout {
  enum class Form : uint8_t { kMessage, kQuantity, kTime, kText, kBytes, kBool, kInt32, kInt64 };
  enum class Shape : uint8_t { kOne, kList, kMap };

  struct Field {
    // Its key in a manifest.
    absl::string_view key;
    int number = 0;
    Shape shape = Shape::kOne;
    // These two describe the values of a list or a map.
    Form form = Form::kText;
    const Layout* message = nullptr;
  };

  // For any thread. The result lasts as long as the process.
  static const Layout& Of(const google::protobuf::Descriptor& type);

  std::vector<Field> fields;
  // The message whose keys stand among this one's, if `message` is set.
  Field inlined;
};

}  // namespace plimsoll::kube
