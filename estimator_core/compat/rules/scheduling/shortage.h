#pragma once

#include "estimator_core/constraints/shortage.h"
