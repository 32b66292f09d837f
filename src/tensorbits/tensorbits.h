#pragma once

#include "tensorbits/compute.h"
#include "tensorbits/forms.h"
#include "tensorbits/memory.h"
#include "tensorbits/numbers.h"
#include "tensorbits/operators.h"
#include "tensorbits/packing.h"
#include "tensorbits/shape.h"
#include "tensorbits/sparse.h"
#include "tensorbits/variables.h"
