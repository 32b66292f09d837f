#include "core/read_status.h"
#include "elements/element_writer.h"
#include "sparse/mask.h"
#include "sparse/sparse_layout.h"

namespace tensorbits {
namespace {

Status listSetBits(const TensorView& mask, const TensorView& values, Scalar fill, SparseOutput& result) {
  Operand bits;
  Operand stored;
  TB_TRY(bits.open(mask, "mask"));
  TB_TRY(stored.open(values, "values"));
  if (bits.dtype != uintType(1) && bits.dtype != kBool)
    return fail(ErrorCode::kDType, "mask is {}; expected uint1 or bool", bits.dtype);
  Mask present;
  Mask root;
  TB_TRY(present.markPresent(bits, 0));
  TB_TRY(root.markRoot());
  TB_TRY(checkValueCount(stored, present.count(), "set bit of mask"));

  const IntList shape = bits.shape();
  TB_TRY(describeRows(shape, stored, fill, result));
  const size_t level = shape.size() - 1;
  TB_TRY(present.writeLevel(level, shape.back(), root, productOf(shape.first(level)), bits.window(sizeof(uint32_t)),
                            result));
  return copyElements(stored, stored.layoutAs({&stored.count, 1}), result.values());
}

}  // namespace

Status fromBitmask(const TensorView& mask, const TensorView& values, Scalar fill, SparseOutput& result) {
  return afterReading(listSetBits(mask, values, fill, result), mask, values);
}

}  // namespace tensorbits
