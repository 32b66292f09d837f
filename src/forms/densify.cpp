#include "core/bytes.h"
#include "core/read_status.h"
#include "forms/sparse_values.h"
#include "forms/zero_codes.h"
#include "sparse/conversions.h"

namespace tensorbits {
namespace {

/// Gives absent elements the code that stands for zero in their group.
Status densifyOverGroups(AnyOperand& source, Output& result) {
  int64_t count = 0;
  TB_TRY(countElements(source.shape(), "the tensor", count));
  if (count == source.codes.count) return densifyCodes(source.sparse, {}, result);
  ZeroCodes codes(source);
  const int64_t groups = codes.dependOnGroup() ? productOf(source.groups.parameterShape) : 1;
  const size_t size = source.codes.elementSize();
  Buffer zeros;
  TB_TRY(zeros.allocate(groups * static_cast<int64_t>(size)));
  Background absent;
  bool differ = false;
  for (int64_t group = 0; group < groups; ++group) {
    const uint64_t before = absent.pattern;
    if (!codes.find(group, absent.pattern).ok()) return refuseWithoutZeroCode();
    differ = differ || (group > 0 && absent.pattern != before);
    kernels::copyShort(zeros.as() + static_cast<size_t>(group) * size, kernels::bytesOf(&absent.pattern), size);
  }
  if (!differ) return densifyCodes(source.sparse, absent, result);
  const GroupGrid grid(source.shape(), source.groups.blockShape);
  return densifyCodes(source.sparse, {0, &grid, zeros.as()}, result);
}

Status densifyTensor(const AnyTensor& tensor, AnyOutput& result) {
  AnyOperand source;
  TB_TRY(openToReorder(tensor, source));
  result.start();
  TB_TRY(source.groupsFollowEntries() ? passOnAs(source, {}, false, result)
                                      : source.passOnParameters(Sharing::kAsStored, result));
  Output& codes = result.part(Part::kCodes);
  return source.absentIsZero() ? densifyOverGroups(source, codes)
                               : densifyCodes(source.sparse, {source.sparse.fill}, codes);
}

}  // namespace

Status densify(const AnyTensor& sparse, AnyOutput& result) {
  return afterReading(densifyTensor(sparse, result), sparse);
}

}  // namespace tensorbits
