#include "forms/entry_numbers.h"

#include <numeric>

#include "convert/converter.h"
#include "core/bytes.h"
#include "core/copy_kernels.h"
#include "elements/element_writer.h"

namespace tensorbits {
namespace {

class NumberSink final : public PositionSink {
 public:
  NumberSink(EntryNumbers& numbers, ElementWriter& writer) : numbers_(numbers), writer_(writer) {}

  void take(std::span<const int64_t> positions) override { writer_.write(numbers_.next(positions), positions.size()); }

 private:
  EntryNumbers& numbers_;
  ElementWriter& writer_;
};

}  // namespace

Status EntryNumbers::open(DType dtype) {
  dtype_ = dtype;
  const Operand& codes = tensor_.codes;
  values_.emplace(codes, tensor_.isQuantized() ? codes.dtype : dtype, codes.window(sizeof(double)));
  if (tensor_.absentIsZero()) return holdParameters();
  uint64_t pattern = tensor_.sparse.fill;
  if (tensor_.isQuantized()) {
    const uint8_t* const number = dequantize(kernels::bytesOf(&pattern), nullptr, 1);
    kernels::copyShort(kernels::bytesOf(&pattern), number, dtype.unpackedSize());
  }
  absent_ = decodeScalar(pattern, tensor_.isQuantized() ? dtype : codes.dtype);
  return {};
}

Status EntryNumbers::holdParameters() {
  if (tensor_.codes.count == 0 || tensor_.hasOneOfEach()) return {};
  const IntList shape = tensor_.groupsFollowEntries() ? tensor_.codes.shape() : tensor_.shape();
  const Dims strides = stridesOf(shape);
  const Dims grid = tensor_.blocks.gridOf(shape);
  const Dims groupStrides = stridesOf(grid);
  TB_TRY(checkEntryCount(productOf(grid)));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (grid[axis] == 1) continue;
    axes_[axisCount_++] = {static_cast<uint64_t>(shape[axis] * strides[axis]),
                           static_cast<uint64_t>(tensor_.blocks.sizes[axis] * strides[axis]),
                           static_cast<uint64_t>(groupStrides[axis])};
  }
  for (size_t i = 0; i < kGroupParts.size(); ++i) {
    const Operand& parameter = tensor_[kGroupParts[i]];
    if (!isVector(parameter)) continue;
    TB_TRY(held_[i].allocate(parameter.count * static_cast<int64_t>(parameter.elementSize())));
    parameters_[i] = ElementReader(parameter).read(0, static_cast<size_t>(parameter.count), held_[i].as());
  }
  return {};
}

const uint8_t* EntryNumbers::next(std::span<const int64_t> positions) {
  const size_t count = positions.size();
  const int64_t first = std::exchange(next_, next_ + static_cast<int64_t>(count));
  const uint8_t* const values = values_->at(first, count);  // NOLINT(bugprone-unchecked-optional-access)
  if (!tensor_.isQuantized()) return values;
  if (axisCount_ == 0) return dequantize(values, nullptr, count);
  if (!needsPositions()) {
    auto* const entries = entries_.reserve<int64_t>(count);
    std::iota(entries, entries + count, first);
    positions = {entries, count};
  }
  auto* const groups = groups_.reserve<uint32_t>(count);
  kernels::findGroups(positions, {axes_.data(), axisCount_}, groups);
  return dequantize(values, groups, count);
}

/// With a parameter for each, the entries are a quantized vector like any other.
const uint8_t* EntryNumbers::dequantize(const uint8_t* codes, const uint32_t* groups, size_t count) {
  CheckedQuantized vector;
  MemoryInput codeBytes(codes, count * tensor_.codes.elementSize());
  std::array<MemoryInput, kGroupParts.size()> parameterBytes;
  const std::array parameters{&vector.scale, &vector.zeroPoint, &vector.offset};
  const size_t size = count * dtype_.unpackedSize();
  TensorBuffer result({numbers_.reserve(size), size});
  const auto write = [&]() -> Status {
    TB_TRY(openUnpacked(codeBytes, tensor_.codes, vector.codes));
    vector.codebook = tensor_.codebook;
    for (size_t i = 0; i < parameters.size(); ++i) {
      const Operand& parameter = *parameters[i] = tensor_[kGroupParts[i]];
      if (parameters_[i] == nullptr) continue;
      const size_t length = count * parameter.elementSize();
      kernels::gatherItems(parameters_[i], groups, gathered_[i].reserve(length), count, parameter.elementSize());
      parameterBytes[i] = MemoryInput(gathered_[i].as(), length);
      TB_TRY(openUnpacked(parameterBytes[i], tensor_[kGroupParts[i]], *parameters[i]));
    }
    TB_TRY(vector.checkParameters(vector.codes.shape(), {}));
    return writeDequantized(vector, dtype_, result);
  };
  // All that could be refused has been checked, and nothing is allocated.
  if (!write().ok()) std::abort();
  return numbers_.as();
}

Status dequantizeSparse(AnyOperand& source, DType dtype, AnyOutput& result) {
  TB_TRY(source.sparse.checkLevels());
  EntryNumbers numbers(source);
  TB_TRY(numbers.open(dtype));
  result.setFill(Scalar::ofDouble(numbers.absent()));
  TB_TRY(source.passOnLevels(Sharing::kUnpadded, result));
  if (source.groupsFollowEntries()) return writeDequantized(source, dtype, result.part(Part::kCodes));
  ElementWriter writer;
  TB_TRY(writer.open(result.part(Part::kCodes), {dtype, {&source.codes.count, 1}}));
  NumberSink sink(numbers, writer);
  return source.codes.count == 0 ? Status() : walkLevels(source.sparse.levels(), entryBatchSize(source.codes), sink);
}

}  // namespace tensorbits
