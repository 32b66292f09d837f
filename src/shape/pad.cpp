#include <cmath>

#include "convert/converter.h"
#include "core/bytes.h"
#include "core/read_status.h"
#include "forms/result_parameters.h"
#include "forms/zero_codes.h"
#include "shape/reframe.h"
#include "tensorbits/shape.h"

namespace tensorbits {
namespace {

Status resolveWidths(IntList from, std::span<const PadWidths> widths, Dims& corner, Dims& shape) {
  TB_TRY(frameWhole(from, "widths", widths.size(), corner, shape));
  for (size_t axis = 0; axis < widths.size(); ++axis) {
    const std::array given{widths[axis].before, widths[axis].after};
    if (std::min(given[0], given[1]) < 0) {
      return fail(ErrorCode::kShape, "widths[{}] is {}; expected 0 or more. To shorten an axis, use slice()", axis,
                  IntList(given));
    }
    if (std::max(given[0], given[1]) > kMaxElements)
      return fail(ErrorCode::kLimit, "widths[{}] is {}; the limit is {} elements", axis, IntList(given), kMaxElements);
    corner[axis] = -given[0];
    shape[axis] += given[0] + given[1];
  }
  int64_t count = 0;
  return countElements(shape, "the result", count);
}

/// Past its range, a float without infinities would give NaN or its largest value, which nobody asked for.
Status encodeFill(Scalar fill, DType dtype, uint64_t& pattern) {
  TB_TRY(encodeScalar(fill, dtype, "fill", pattern));
  if (!dtype.isFloat()) return {};
  const double asked = decodeScalar(fill.pattern, fill.dtype);
  uint64_t largest = 0;
  if (dtype.bits == 4) TB_TRY(encodeScalar(Scalar::ofDouble(INFINITY), dtype, "fill", largest));
  const bool isHeld = dtype.bits == 4 ? std::fabs(asked) <= decodeScalar(largest, dtype)
                                      : std::isnan(asked) || !std::isnan(decodeScalar(pattern, dtype));
  if (isHeld) return {};
  return fail(ErrorCode::kValue, "fill is {}; expected a number within the range of {}", fill, dtype);
}

/// The groups of a padded tensor: the source's, whose last blocks padding fills up, among new ones.
class PaddedGroups {
 public:
  PaddedGroups(const AnyOperand& source, const Reframing& frame)
      : source_(source), frame_(frame), blocks_(source.blocks), from_(blocks_.gridOf(frame.from)) {}

  Status writeParameters(AnyOutput& result) {
    for (size_t axis = 0; axis < from_.size(); ++axis) {
      int64_t& size = blocks_.sizes[axis];
      if (frame_.corner[axis] % size != 0) {
        if (from_[axis] > 1) {
          return fail(ErrorCode::kArgument,
                      "tensor is quantized in blocks of {} on axis {}, which a width of {} before them would shift; "
                      "expected a multiple of {}, or dequantize() first",
                      size, axis, -frame_.corner[axis], size);
        }
        size = Blocks::kWhole;
      }
      corner_.push(size == Blocks::kWhole ? 0 : frame_.corner[axis] / size);
    }
    to_ = blocks_.gridOf(frame_.to);
    ResultParameters parameters(source_, Sharing::kNone, result);
    TB_TRY(parameters.open(frame_.to, blocks_));
    for (const Part part : parameters.pending()) {
      const Operand& parameter = source_[part];
      Background neutral;
      TB_TRY(encodeScalar(Scalar::ofDouble(neutralValueOf(part)), parameter.dtype, parameter.name, neutral.pattern));
      TB_TRY(reframe(parameter, {from_, to_, corner_}, neutral, parameters.layoutOf(part), result.part(part)));
    }
    return {};
  }

  /// Makes `background` the code of zero in each group that has padding. There is some.
  Status findZeros(Background& background) {
    ZeroCodes codes(source_);
    if (!codes.dependOnGroup()) return codes.find(0, background.pattern);

    const size_t size = source_.codes.elementSize();
    const int64_t count = productOf(to_);
    TB_TRY(zeros_.allocateZeroed(count * static_cast<int64_t>(size)));
    std::optional<uint64_t> previous;
    bool differ = false;
    Dims place(to_.size(), 0);
    for (int64_t group = 0; group < count; ++group, advance(place)) {
      const std::optional<int64_t> origin = originIfPadded(place);
      if (!origin) continue;
      TB_TRY(codes.find(*origin, background.pattern));
      kernels::copyShort(zeros_.as() + static_cast<size_t>(group) * size, kernels::bytesOf(&background.pattern), size);
      differ |= previous && previous != background.pattern;
      previous = background.pattern;
    }
    if (differ) background = {0, &grid_.emplace(frame_.to, blocks_.sizes), zeros_.as()};
    return {};
  }

 private:
  void advance(Dims& place) const {
    for (size_t axis = place.size(); axis-- > 0; place[axis] = 0) {
      if (++place[axis] < to_[axis]) break;
    }
  }

  /// The source's group at a place among the result's, or `kNewGroup`. Nothing if it has no padding.
  std::optional<int64_t> originIfPadded(const Dims& place) const {
    int64_t origin = 0;
    bool isPadded = false;
    for (size_t axis = 0; axis < place.size(); ++axis) {
      const int64_t index = place[axis] + corner_[axis];
      if (index < 0 || index >= from_[axis]) return ZeroCodes::kNewGroup;
      origin = origin * from_[axis] + index;
      const int64_t begin = place[axis] * blocks_.sizes[axis];
      const int64_t end = std::min(begin + blocks_.sizes[axis], frame_.to[axis]);
      isPadded |= begin + frame_.corner[axis] < 0 || end + frame_.corner[axis] > frame_.from[axis];
    }
    return isPadded ? std::optional(origin) : std::nullopt;
  }

  const AnyOperand& source_;
  const Reframing& frame_;
  Blocks blocks_;
  // The same frame, counted in groups.
  Dims from_;
  Dims to_;
  Dims corner_;
  Buffer zeros_;
  std::optional<GroupGrid> grid_;
};

Status padTensor(const AnyTensor& tensor, std::span<const PadWidths> widths, std::optional<Scalar> fill,
                 AnyOutput& result) {
  AnyOperand source;
  TB_TRY(source.openDense(tensor, "tensor"));
  const Operand& codes = source.codes;
  Dims corner;
  Dims shape;
  TB_TRY(resolveWidths(codes.shape(), widths, corner, shape));
  const Reframing frame{codes.shape(), shape, corner};
  Background background;
  TB_TRY(encodeFill(fill.value_or(Scalar()), codes.dtype, background.pattern));

  if (!source.isQuantized() || source.hasOneOfEach()) source.ungroup();
  if (source.blocks.isIndexed())
    return fail(ErrorCode::kArgument,
                "tensor has a groupIndex, which padding has no place in; expected dequantize() first");

  // The codes are allocated first, so that a result that cannot be had is refused before any work on its scales.
  result.start();
  ElementWriter writer;
  TB_TRY(writer.open(result.part(Part::kCodes), codes.layoutAs(shape)));
  PaddedGroups groups(source, frame);
  if (source.isQuantized()) {
    TB_TRY(groups.writeParameters(result));
    if (!fill && productOf(shape) > codes.count) TB_TRY(groups.findZeros(background));
  }
  reframe(codes, frame, background, writer);
  return {};
}

}  // namespace

Status pad(const AnyTensor& tensor, std::span<const PadWidths> widths, std::optional<Scalar> fill, AnyOutput& result) {
  return afterReading(padTensor(tensor, widths, fill, result), tensor);
}

}  // namespace tensorbits
