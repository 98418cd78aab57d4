#include "kube/files/layout.h"

#include <mutex>

#include "absl/container/node_hash_map.h"
#include "proto/k8s/meta.pb.h"

namespace plimsoll::kube {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using Layouts = absl::node_hash_map<const Descriptor*, Layout>;

// The schema has no other types.
Layout::Form FormOf(const FieldDescriptor& field) {
  using Form = Layout::Form;
  if (field.message_type() == k8s::Quantity::descriptor()) return Form::kQuantity;
  if (field.message_type() == k8s::Time::descriptor()) return Form::kTime;
  switch (field.type()) {
    case FieldDescriptor::TYPE_MESSAGE:
      return Form::kMessage;
    case FieldDescriptor::TYPE_BYTES:
      return Form::kBytes;
    case FieldDescriptor::TYPE_BOOL:
      return Form::kBool;
    case FieldDescriptor::TYPE_INT32:
      return Form::kInt32;
    case FieldDescriptor::TYPE_INT64:
      return Form::kInt64;
    default:
      return Form::kText;
  }
}

const Layout& LayoutIn(Layouts& layouts, const Descriptor& type) {
  const auto [entry, is_new] = layouts.try_emplace(&type);
  Layout& layout = entry->second;
  for (int i = 0; is_new && i < type.field_count(); ++i) {
    const FieldDescriptor& field = *type.field(i);
    const FieldDescriptor& value = field.is_map() ? *field.message_type()->map_value() : field;
    Layout::Field added{field.json_name(), field.number(), Layout::Shape::kOne, FormOf(value)};
    if (field.is_repeated())
      added.shape = field.is_map() ? Layout::Shape::kMap : Layout::Shape::kList;
    if (added.form == Layout::Form::kMessage)
      added.message = &LayoutIn(layouts, *value.message_type());
    (field.name() == "inlined" ? layout.inlined : layout.fields.emplace_back()) = added;
  }
  return layout;
}

}  // namespace

const Layout& Layout::Of(const Descriptor& type) {
  static auto* const kLayouts = new Layouts();
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  return LayoutIn(*kLayouts, type);
}

}  // namespace plimsoll::kube
