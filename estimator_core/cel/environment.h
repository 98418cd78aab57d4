#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "estimator_core/cel/overload.h"
#include "estimator_core/cel/type.h"

namespace plimsoll::internal::cel {

// What a host adds to the language.
struct Environment {
  std::vector<std::pair<std::string, Type>> variables;
  // The fields of each type of object, by the type's name. An object's value is a Map.
  std::map<std::string, std::map<std::string, Type>> objects;
  std::vector<Overload> functions;
};

}  // namespace plimsoll::internal::cel
