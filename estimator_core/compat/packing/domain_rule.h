#pragma once

#include "estimator_core/constraints/domain_rule.h"
