#include "elements/element_writer.h"
#include "sparse/conversions.h"
#include "sparse/mask.h"

namespace tensorbits {

Status codesFromBitmask(const TensorView& mask, Operand& values, AnyOutput& result) {
  Operand bits;
  TB_TRY(bits.open(mask, "mask"));
  if (bits.dtype != uintType(1) && bits.dtype != kBool)
    return fail(ErrorCode::kDType, "mask is {}; expected uint1 or bool", bits.dtype);
  const IntList shape = bits.shape();
  if (shape.empty()) return fail(ErrorCode::kShape, "mask has the shape []; expected at least one axis");
  Mask present;
  Mask root;
  TB_TRY(present.markPresent(bits, 0));
  TB_TRY(root.markRoot());
  TB_TRY(checkValueCount(values, present.count(), "set bit of mask"));

  const size_t level = shape.size() - 1;
  TB_TRY(LevelPlan::unblocked(shape, std::nullopt, level).describe(shape, result));
  TB_TRY(present.writeLevel(level, shape.back(), root, productOf(shape.first(level)), bits.window(sizeof(uint32_t)),
                            result));
  return copyElements(values, values.layoutAs({&values.count, 1}), result.part(Part::kCodes));
}

}  // namespace tensorbits
