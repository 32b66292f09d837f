#include <emscripten/bind.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/buffer.h"
#include "forms.h"
#include "tensorbits/tensorbits.h"

namespace tensorbits::bindings {
namespace {

Duplicates duplicatesOf(bool sums) { return sums ? Duplicates::kSum : Duplicates::kRefuse; }

int callDensify() {
  HostResult result;
  return report(densify(Frame().anyTensor(), result));
}

int callSparsify() {
  Frame frame;
  const AnyTensor dense = frame.anyTensor();
  const std::optional<IntList> codes = frame.list();
  SparsifyOptions options{std::nullopt, frame.list(), frame.list(), frame.optionalScalar()};
  std::array<LevelFormat, 2 * kMaxRank> formats{};
  if (codes) {
    std::ranges::transform(*codes, formats.begin(), [](int64_t code) { return static_cast<LevelFormat>(code); });
    options.formats = std::span(formats.data(), codes->size());
  }
  HostResult result;
  return report(sparsify(dense, options, result));
}

int callFromCoo(bool sums) {
  Frame frame;
  CooTensor entries{frame.requiredList(), frame.optionalTensor(), std::nullopt,
                    frame.anyTensor(),    duplicatesOf(sums),     frame.optionalScalar()};
  Buffer axes;
  if (const auto rank = frame.integer()) {
    const auto count = static_cast<size_t>(*rank);
    const std::span coordinates(axes.reserve<TensorView>(count), count);
    for (TensorView& axis : coordinates) std::construct_at(&axis, frame.tensor());
    entries.coordinates = coordinates;
  }
  HostResult result;
  return report(fromCoo(entries, result));
}

int callFromCompressed(bool byColumns, bool sums) {
  Frame frame;
  const CompressedMatrix matrix{frame.requiredList(), frame.tensor(),     frame.tensor(),        frame.anyTensor(),
                                frame.list(),         duplicatesOf(sums), frame.optionalScalar()};
  HostResult result;
  return report((byColumns ? fromCsc : fromCsr)(matrix, result));
}

int callFromBitmask() {
  Frame frame;
  const TensorView mask = frame.tensor();
  const AnyTensor values = frame.anyTensor();
  HostResult result;
  return report(fromBitmask(mask, values, frame.optionalScalar(), result));
}

int callToCompressed(bool byColumns) {
  HostResult result;
  return report((byColumns ? toCsc : toCsr)(Frame().anyTensor(), result));
}

int callToCoo() {
  HostResult values;
  HostOutput indices(OutputName::kIndices);
  HostOutput shape(OutputName::kShape);
  return report(toCoo(Frame().anyTensor(), {shape, indices, values}));
}

}  // namespace

EMSCRIPTEN_BINDINGS(sparse) {
  emscripten::function("densify", callDensify);
  emscripten::function("sparsify", callSparsify);
  emscripten::function("fromCoo", callFromCoo);
  emscripten::function("fromCompressed", callFromCompressed);
  emscripten::function("fromBitmask", callFromBitmask);
  emscripten::function("toCompressed", callToCompressed);
  emscripten::function("toCoo", callToCoo);
}

}  // namespace tensorbits::bindings
