// What becomes of the fill and the parameters when elements go into a sparse tensor, or from one layout to another.
#include "convert/converter.h"
#include "core/bytes.h"
#include "core/read_status.h"
#include "forms/sparse_values.h"
#include "forms/zero_codes.h"
#include "sparse/conversions.h"

namespace tensorbits {
namespace {

/// Elements that are about to be the values of a sparse tensor.
class NewValues : public AnyOperand {
 public:
  /// `keepsOrder` says that they stay as they are, so that a vector may be quantized in blocks.
  Status start(const AnyTensor& tensor, const char* name, std::optional<Scalar> givenFill, bool keepsOrder,
               AnyOutput& result) {
    const Quantization given = tensor.quantization.value_or(Quantization());
    const Grouping& grouping = given.grouping;
    const bool mayHaveBlocks = keepsOrder && !given.groupIndex && tensor.codes.shape.value_or(IntList()).size() <= 1;
    TB_TRY(mayHaveBlocks ? openDense(tensor, name) : openPerTensor(tensor, name));
    isInBlocks = mayHaveBlocks && isQuantized() && (grouping.blockSize || grouping.blockShape || !hasOneOfEach());
    fill = givenFill.value_or(zeroCode());
    if (isInBlocks) TB_TRY(settleFillUnderGroups(name));
    TB_TRY(encodeScalar(fill, codes.dtype, "fill", fillPattern));
    result.start();
    result.setFill(fill);
    return passOnAs(*this, isInBlocks ? grouping : Grouping(), true, result);
  }

  /// Checks that a sum of codes stands for the sum of their numbers.
  Status checkSummable(Duplicates duplicates) const {
    const Scalar zero = zeroCode();
    const bool isLinear = decodeScalar(zero.pattern, zero.dtype) == 0 && !isGiven(offset) && !isGiven(codebook);
    if (duplicates == Duplicates::kRefuse || isLinear || isInBlocks) return {};
    return fail(
        ErrorCode::kArgument,
        "values has a zero point, an offset or a codebook, so its codes cannot be summed; expected dequantize() first");
  }

  bool isInBlocks = false;
  uint64_t fillPattern = 0;
};

Status sparsifyTensor(const AnyTensor& dense, const SparsifyOptions& options, AnyOutput& result) {
  NewValues values;
  TB_TRY(values.start(dense, "dense", options.fill, false, result));
  return sparsifyCodes(values.codes, options, values.fillPattern, result);
}

Status sortEntries(const CooTensor& entries, AnyOutput& result) {
  NewValues values;
  TB_TRY(values.start(entries.values, "values", entries.fill, false, result));
  TB_TRY(values.checkSummable(entries.duplicates));
  return codesFromCoo(entries, values.codes, result);
}

Status wrapMatrix(const CompressedMatrix& matrix, size_t major, AnyOutput& result) {
  NewValues values;
  TB_TRY(values.start(matrix.values, "values", matrix.fill, true, result));
  TB_TRY(values.checkSummable(matrix.duplicates));
  return codesFromCompressed(matrix, major, values.fill, !values.isInBlocks, result);
}

Status fromCompressed(const CompressedMatrix& matrix, size_t major, AnyOutput& result) {
  return afterReading(wrapMatrix(matrix, major, result), matrix.pointers, matrix.indices, matrix.values);
}

Status placeAtBits(const TensorView& mask, const AnyTensor& given, std::optional<Scalar> fill, AnyOutput& result) {
  NewValues values;
  TB_TRY(values.start(given, "values", fill, true, result));
  return codesFromBitmask(mask, values.codes, result);
}

/// Opens a tensor whose entries are to be listed anew, and gives `values` its fill and its one scale.
Status startListing(const AnyTensor& tensor, bool staysSparse, AnyOperand& source, AnyOutput& values) {
  TB_TRY(openToReorder(tensor, source));
  values.start();
  Scalar fill = source.fill;
  if (source.absentIsZero()) {
    if (!source.hasOneOfEach()) {
      return fail(
          ErrorCode::kArgument,
          "sparse is quantized per axis or in blocks, which its values alone cannot keep; expected dequantize() first");
    }
    uint64_t pattern = 0;
    if (!ZeroCodes(source).find(0, pattern).ok()) return refuseWithoutZeroCode();
    const DType dtype = source.codes.dtype;
    const int spare = 64 - dtype.bits;
    fill = Scalar::ofDouble(dtype.isSigned() ? static_cast<double>(static_cast<int64_t>(pattern << spare) >> spare)
                                             : decodeScalar(pattern, dtype));
  }
  values.setFill(fill);
  return passOnAs(source, {}, staysSparse, values);
}

Status compressAlong(const AnyTensor& tensor, size_t major, AnyOutput& result) {
  AnyOperand source;
  TB_TRY(startListing(tensor, true, source, result));
  return codesToCompressed(source.sparse, major, result);
}

Status listCoordinates(const AnyTensor& tensor, const CooOutputs& results) {
  AnyOperand source;
  TB_TRY(startListing(tensor, false, source, results.values));
  const IntList shape = source.shape();
  TB_TRY(writeVector(kernels::bytesOf(shape.data()), std::ssize(shape), kInt64, results.shape));
  return codesToCoo(source.sparse, results.indices, results.values.part(Part::kCodes));
}

}  // namespace

SparseTensor SparseBuffer::view() { return sparseTensorOf(AnyBuffer::view()); }

Status sparsify(const AnyTensor& dense, const SparsifyOptions& options, AnyOutput& result) {
  return afterReading(sparsifyTensor(dense, options, result), dense);
}

Status fromCoo(const CooTensor& entries, AnyOutput& result) {
  return afterReading(sortEntries(entries, result), entries.indices,
                      entries.coordinates.value_or(std::span<const TensorView>()), entries.values);
}

Status fromCsr(const CompressedMatrix& matrix, AnyOutput& result) { return fromCompressed(matrix, 0, result); }

Status fromCsc(const CompressedMatrix& matrix, AnyOutput& result) { return fromCompressed(matrix, 1, result); }

Status fromBitmask(const TensorView& mask, const AnyTensor& values, std::optional<Scalar> fill, AnyOutput& result) {
  return afterReading(placeAtBits(mask, values, fill, result), mask, values);
}

Status toCsr(const AnyTensor& sparse, AnyOutput& result) {
  return afterReading(compressAlong(sparse, 0, result), sparse);
}

Status toCsc(const AnyTensor& sparse, AnyOutput& result) {
  return afterReading(compressAlong(sparse, 1, result), sparse);
}

Status toCoo(const AnyTensor& sparse, const CooOutputs& results) {
  return afterReading(listCoordinates(sparse, results), sparse);
}

}  // namespace tensorbits
