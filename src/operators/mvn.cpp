#include <cmath>
#include <limits>

#include "core/integer_kernels.h"
#include "core/read_status.h"
#include "elements/element_writer.h"
#include "elements/encode_kernels.h"
#include "elements/window.h"
#include "operators/stack_cursor.h"
#include "tensorbits/operators.h"

namespace tensorbits {
namespace {

/// A group spans the whole of each normalized axis, and one element of the others.
Status blockShapeFor(IntList shape, IntList axes, Dims& blockShape) {
  if (axes.empty()) return fail(ErrorCode::kShape, "axes is []; expected at least one axis");
  blockShape = Dims(shape.size(), 1);
  uint64_t seen = 0;
  for (const int64_t given : axes) {
    size_t axis = 0;
    TB_TRY(resolveAxis(given, shape.size(), "an entry of axes", axis));
    if ((seen >> axis & 1) != 0) return fail(ErrorCode::kShape, "axes is {}; expected no axis twice", axes);
    seen |= uint64_t{1} << axis;
    blockShape[axis] = shape[axis];
  }
  return {};
}

class Normalizer {
 public:
  Normalizer(const Operand& data, IntList blockShape, const MvnOptions& options, ElementWriter& writer)
      : data_(data),
        options_(options),
        writer_(writer),
        grid_(data.shape(), blockShape),
        cursor_(grid_, data.shape(), blockShape),
        groupSize_(static_cast<double>(productOf(blockShape))),
        wide_(data.dtype == kFloat64),
        walksColumns_(blockShape.back() != data.rowLength),
        size_(wide_ ? sizeof(double) : sizeof(float)),
        window_(data.window(size_)),
        values_(data, wide_ ? kFloat64 : kFloat32, 0) {}

  Status run() {
    const int64_t mostGroups = evenCount(grid_.slabFrom(0, window_).groups);
    TB_TRY(buffer_.allocate(3 * mostGroups * static_cast<int64_t>(sizeof(double))));
    moments_ = {buffer_.as<double>(), buffer_.as<double>() + mostGroups, buffer_.as<double>() + 2 * mostGroups};
    for (int64_t begin = 0; begin < data_.count; begin = slab_.end) {
      slab_ = grid_.slabFrom(begin, window_);
      fill(moments_.pivots, std::numeric_limits<double>::quiet_NaN());
      measure();
      // Float64 has no wider type to sum in, so it is measured again around the mean.
      if (wide_) {
        movePivotsToMeans();
        measure();
      }
      TB_TRY(turnSumsIntoFactors());
      write();
    }
    return {};
  }

 private:
  static int64_t evenCount(int64_t groups) { return groups + groups % 2; }

  void fill(double* byGroup, double value) const {
    kernels::fillElements(reinterpret_cast<uint8_t*>(byGroup), static_cast<size_t>(evenCount(slab_.groups)),
                          sizeof(double), std::bit_cast<uint64_t>(value));
  }

  kernels::Moments momentsAtCursor() const {
    return moments_.from(static_cast<size_t>(cursor_.group - slab_.firstGroup));
  }

  void measure() {
    fill(moments_.sums, 0);
    fill(moments_.squares, 0);
    const auto add = wide_ ? kernels::addMoments<double> : kernels::addMoments<float>;
    for (const auto [first, count] : Pieces(slab_.begin, slab_.end, window_)) {
      const uint8_t* values = values_.at(first, count);
      if (walksColumns_) warm(values, count * size_);
      for (cursor_.start(first, count); cursor_.next();)
        add(values + cursor_.offset * size_, cursor_.stack, momentsAtCursor());
    }
  }

  void movePivotsToMeans() const {
    for (int64_t group = 0; group < slab_.groups; ++group) {
      if (std::isfinite(moments_.sums[group])) moments_.pivots[group] += moments_.sums[group] / groupSize_;
    }
  }

  Status turnSumsIntoFactors() const {
    const bool inside = options_.epsMode == EpsMode::kInsideSqrt;
    const kernels::Spread spread{options_.normalizeVariance, inside ? options_.eps : 0, inside ? 0 : options_.eps};
    const auto sound = static_cast<int64_t>(
        kernels::turnSumsIntoFactors(moments_, static_cast<size_t>(slab_.groups), groupSize_, spread));
    if (sound == slab_.groups) return {};
    return fail(ErrorCode::kValue, "the variance of group {} of data is past the range of float64",
                slab_.firstGroup + sound);
  }

  void write() {
    const auto normalize = wide_ ? kernels::normalize<double> : kernels::normalize<float>;
    for (const auto [first, count] : Pieces(slab_.begin, slab_.end, window_)) {
      const uint8_t* values = values_.at(first, count);
      uint8_t* out = writer_.buffer(count);
      uint8_t* normalized = data_.dtype.bits == 16 ? floats_.reserve(count * size_) : out;
      for (cursor_.start(first, count); cursor_.next();)
        normalize(values + cursor_.offset * size_, normalized + cursor_.offset * size_, cursor_.stack,
                  momentsAtCursor());
      if (normalized != out) kernels::encodeFloat32(normalized, out, count, data_.dtype, false);
      writer_.write(out, count);
    }
  }

  const Operand& data_;
  const MvnOptions& options_;
  ElementWriter& writer_;
  GroupGrid grid_;
  StackCursor cursor_;
  double groupSize_;
  bool wide_;
  /// The sums then go across rows, and the processor does not fetch those ahead.
  bool walksColumns_;
  size_t size_;
  size_t window_;
  ElementWindow values_;
  GroupGrid::Slab slab_{};
  Buffer buffer_;
  Buffer floats_;
  kernels::Moments moments_{};
};

Status normalizeTensor(const TensorView& data, const MvnOptions& options, Output& result) {
  Operand source;
  TB_TRY(source.openFloats(data, "data"));
  if (!std::isfinite(options.eps) || options.eps < 0) {
    return fail(ErrorCode::kArgument, "eps is {}; expected a finite number of 0 or more",
                Scalar::ofDouble(options.eps));
  }
  Dims blockShape;
  TB_TRY(blockShapeFor(source.shape(), options.axes, blockShape));
  ElementWriter writer;
  TB_TRY(writer.open(result, source.layoutAs(source.shape())));
  return source.count == 0 ? Status() : Normalizer(source, blockShape, options, writer).run();
}

}  // namespace

Status mvn(const TensorView& data, const MvnOptions& options, Output& result) {
  return afterReading(normalizeTensor(data, options, result), data);
}

}  // namespace tensorbits
