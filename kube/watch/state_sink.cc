#include "kube/watch/state_sink.h"

#include <utility>

#include "estimator_core/base/errors.h"

namespace plimsoll::kube {

StateSink::StateSink(const OnSetAside& on_set_aside) {
  const auto on_change = [this](const std::string& /*name*/, const internal::SetAside* before,
                                const internal::SetAside* after) {
    state_.ChangeSetAside(before, after);
  };
  for (const Kind kind : kAllKinds)
    set_aside_.try_emplace(kind, std::string(NamesOf(kind).plural), on_set_aside, on_change);
}

void StateSink::StartList(Kind kind) {
  state_.StartList(kind);
  set_aside_.at(kind).StartList();
}

absl::Status StateSink::AddToList(Kind kind, Decode decode) {
  PLIMSOLL_ASSIGN_OR_RETURN(Reading reading, ReadOrSetAside(kind, decode));
  if (reading.object) state_.AddToList(*std::move(reading.object));
  if (const auto& odd = reading.set_aside) set_aside_.at(kind).AddToList(odd->FullName(), *odd);
  return absl::OkStatus();
}

void StateSink::FinishList(Kind kind) {
  state_.FinishList(kind);
  set_aside_.at(kind).FinishList();
}

absl::Status StateSink::Put(Kind kind, Decode decode) {
  PLIMSOLL_ASSIGN_OR_RETURN(Reading reading, ReadOrSetAside(kind, decode));
  SetAsideTable& set_aside = set_aside_.at(kind);
  if (const auto& odd = reading.set_aside) {
    set_aside.Put(odd->FullName(), *odd);
    if (!reading.object) state_.Erase(kind, odd->name_space, odd->name);
  } else if (!set_aside.empty()) {
    PLIMSOLL_ASSIGN_OR_RETURN(const internal::SetAside mended, Identify(kind, decode));
    set_aside.Erase(mended.FullName());
  }
  if (reading.object) state_.Put(*std::move(reading.object));
  return absl::OkStatus();
}

void StateSink::Erase(Kind kind, absl::string_view name_space, absl::string_view name) {
  state_.Erase(kind, name_space, name);
  set_aside_.at(kind).Erase(FullName(name_space, name));
}

void StateSink::Hide(Kind kind) {
  state_.Hide(kind);
  set_aside_.at(kind).StartList();
  set_aside_.at(kind).FinishList();
}

}  // namespace plimsoll::kube
