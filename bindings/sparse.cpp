#include <emscripten/bind.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/buffer.h"
#include "core/fail.h"
#include "forms.h"
#include "forms/any_operand.h"
#include "tensorbits/tensorbits.h"

namespace tensorbits::bindings {
namespace {

class SparseReply final : public SparseOutput {
 public:
  void describe(IntList sizes, std::span<const LevelFormat> formats, IntList traversalOrder,
                IntList blockMap) override {
    std::array<int64_t, 2 * kMaxRank> codes;
    std::ranges::transform(formats, codes.begin(), [](LevelFormat format) { return static_cast<int64_t>(format); });
    reply(Reply::kSizes, sizes);
    reply(Reply::kFormats, IntList(codes.data(), formats.size()));
    reply(Reply::kTraversalOrder, traversalOrder);
    reply(Reply::kBlockMap, blockMap);
  }
  bool borrowInputs(IntList shapeOfValues) override {
    replyShared(OutputName::kCodes, 0, shapeOfValues);
    for (const OutputName name : {OutputName::kSegments, OutputName::kIndices}) replyShared(name, 1, {});
    return true;
  }
  Output& values() override { return values_; }
  Output& segments(size_t level) override { return segments_ = HostOutput(OutputName::kSegments, level); }
  Output& indices(size_t level) override { return indices_ = HostOutput(OutputName::kIndices, level); }

 private:
  HostOutput values_;
  HostOutput segments_;
  HostOutput indices_;
};

Duplicates duplicatesOf(bool sums) { return sums ? Duplicates::kSum : Duplicates::kRefuse; }

/// The default fill is the result, as a scalar of 64 bits.
Status writeDefaultFill(const AnyTensor& values, const char* name, bool sums) {
  Scalar fill;
  TB_TRY(defaultFill(values, name, fill));
  if (sums) TB_TRY(checkSummable(values));
  HostOutput result;
  TB_TRY(result.allocate({fill.dtype}, sizeof(fill.pattern)));
  result.write(0, reinterpret_cast<const uint8_t*>(&fill.pattern), sizeof(fill.pattern));
  return {};
}

int callDefaultFill(bool isDense, bool sums) {
  Frame frame;
  return report(writeDefaultFill(frame.anyTensor(), isDense ? "dense" : "values", sums));
}

int callDensify() {
  HostOutput result;
  return report(densify(sparseTensorOf(Frame().anyTensor()), result));
}

int callSparsify() {
  Frame frame;
  const TensorView dense = frame.tensor();
  const std::optional<IntList> codes = frame.list();
  SparsifyOptions options{std::nullopt, frame.list(), frame.list(), frame.scalar()};
  std::array<LevelFormat, 2 * kMaxRank> formats{};
  if (codes) {
    std::ranges::transform(*codes, formats.begin(), [](int64_t code) { return static_cast<LevelFormat>(code); });
    options.formats = std::span(formats.data(), codes->size());
  }
  SparseReply result;
  return report(sparsify(dense, options, result));
}

int callFromCoo(bool sums) {
  Frame frame;
  CooTensor entries{frame.requiredList(), frame.optionalTensor(), std::nullopt,
                    frame.tensor(),       duplicatesOf(sums),     frame.scalar()};
  Buffer axes;
  if (const auto rank = frame.integer()) {
    const auto count = static_cast<size_t>(*rank);
    const std::span coordinates(axes.reserve<TensorView>(count), count);
    for (TensorView& axis : coordinates) std::construct_at(&axis, frame.tensor());
    entries.coordinates = coordinates;
  }
  SparseReply result;
  return report(fromCoo(entries, result));
}

int callFromCompressed(bool byColumns, bool sums) {
  Frame frame;
  const CompressedMatrix matrix{frame.requiredList(), frame.tensor(),     frame.tensor(), frame.tensor(),
                                frame.list(),         duplicatesOf(sums), frame.scalar()};
  SparseReply result;
  return report((byColumns ? fromCsc : fromCsr)(matrix, result));
}

int callFromBitmask() {
  Frame frame;
  const TensorView mask = frame.tensor();
  const TensorView values = frame.tensor();
  SparseReply result;
  return report(fromBitmask(mask, values, frame.scalar(), result));
}

int callToCompressed(bool byColumns) {
  SparseReply result;
  return report((byColumns ? toCsc : toCsr)(sparseTensorOf(Frame().anyTensor()), result));
}

int callToCoo() {
  HostOutput values;
  HostOutput indices(OutputName::kIndices);
  HostOutput shape(OutputName::kShape);
  return report(toCoo(sparseTensorOf(Frame().anyTensor()), {shape, indices, values}));
}

}  // namespace

EMSCRIPTEN_BINDINGS(sparse) {
  emscripten::function("defaultFill", callDefaultFill);
  emscripten::function("densify", callDensify);
  emscripten::function("sparsify", callSparsify);
  emscripten::function("fromCoo", callFromCoo);
  emscripten::function("fromCompressed", callFromCompressed);
  emscripten::function("fromBitmask", callFromBitmask);
  emscripten::function("toCompressed", callToCompressed);
  emscripten::function("toCoo", callToCoo);
}

}  // namespace tensorbits::bindings
