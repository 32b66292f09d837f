#include "sparse/buckets.h"
#include "sparse/conversions.h"
#include "sparse/scatter_plan.h"

namespace tensorbits {
namespace {

/// The longest band that is kept while its entries come. Beyond it they go to buckets.
constexpr int64_t kLongestBandWindows = 64;
constexpr int64_t kBucketBandWindows = 2;
/// With fewer values than one in this many elements, a pass to check the levels costs nothing beside the result.
constexpr int64_t kNearlyEmpty = 256;

/// Reads the values from first to last, a block for each entry.
class BlockReader {
 public:
  BlockReader(const Operand& values, size_t blockElements)
      : batchSize(entryBatchSize(values, blockElements)),
        blockElements_(blockElements),
        window_(values, values.dtype,
                values.window(values.elementSize()) / (batchSize * blockElements) * (batchSize * blockElements)) {
    window_.keepWarm();
  }

  /// Takes up to `batchSize` entries.
  const uint8_t* take(size_t entries) {
    const size_t count = entries * blockElements_;
    return window_.at(std::exchange(next_, next_ + static_cast<int64_t>(count)), count);
  }

  const size_t batchSize;

 private:
  size_t blockElements_;
  ElementWindow window_;
  int64_t next_ = 0;
};

/// Places entries that never go back to an earlier band, and whose blocks never cross into another.
class BandSink final : public PositionSink {
 public:
  BandSink(const kernels::BlockPattern& pattern, BlockReader& values, Bands& bands)
      : pattern_(pattern), values_(values), bands_(bands) {}

  void take(std::span<const int64_t> positions) override {
    auto* offsets = offsets_.reserve<uint32_t>(positions.size());
    while (!positions.empty()) {
      uint8_t* band = bands_.open(positions[0]);
      const size_t count = kernels::offsetsInBand(positions, bands_.begin(), bands_.end(), pattern_.runBytes, offsets);
      kernels::scatterBlocks({offsets, count}, values_.take(count), band, pattern_);
      positions = positions.subspan(count);
    }
  }

 private:
  const kernels::BlockPattern& pattern_;
  BlockReader& values_;
  Bands& bands_;
  Buffer offsets_;
};

class BucketSink final : public PositionSink {
 public:
  BucketSink(BlockReader& values, Buckets& buckets) : values_(values), buckets_(buckets) {}

  void take(std::span<const int64_t> positions) override { buckets_.place(positions, values_.take(positions.size())); }

 private:
  BlockReader& values_;
  Buckets& buckets_;
};

/// The usual case, a matrix with whole rows in each band, goes from indices to offsets in one step.
Status placeRows(const ScatterPlan& plan, int64_t bandRows, BlockReader& values, Bands& bands) {
  const Level& rows = plan.levels()[0];
  const Level& columns = plan.levels()[1];
  const size_t runBytes = plan.pattern.runBytes;
  const auto bytesIn = [&](int64_t runs) { return static_cast<uint32_t>(static_cast<size_t>(runs) * runBytes); };
  CsrReader reader(*columns.csr, columns.order, values.batchSize);
  for (int64_t row = 0; row < rows.size && !reader.hasFailed(); row += bandRows) {
    const int64_t end = std::min(rows.size, row + bandRows);
    for (CsrReader::Batch batch{}; reader.next(end, bytesIn(rows.stride), bytesIn(columns.stride), batch);) {
      uint8_t* start = bands.open(row * rows.stride) + bytesIn((batch.firstParent - row) * rows.stride);
      kernels::scatterBlocks({batch.offsets, batch.count}, values.take(batch.count), start, plan.pattern);
    }
  }
  return reader.finish();
}

Status placeInBands(const Operand& stored, const Background& absent, const ScatterPlan& plan, int64_t slabRuns,
                    ElementWriter& writer) {
  const int64_t slabs = std::max<int64_t>(1, plan.windowRuns / slabRuns);
  Bands bands(writer, absent, plan.totalRuns, plan.runElements, slabs * slabRuns);
  BlockReader values(stored, plan.blockElements);
  if (plan.isRows() && slabRuns == plan.totalRuns) {
    TB_TRY(placeRows(plan, plan.levels()[0].size, values, bands));
  } else if (plan.isRows() && slabRuns == plan.levels()[0].stride) {
    TB_TRY(placeRows(plan, slabs, values, bands));
  } else {
    BandSink sink(plan.pattern, values, bands);
    TB_TRY(walkLevels(plan.levels(), values.batchSize, sink));
  }
  bands.finish();
  return {};
}

Status placeThroughBuckets(const Operand& stored, const Background& absent, const ScatterPlan& plan,
                           ElementWriter& writer) {
  const auto fitting = static_cast<int>(std::bit_width(static_cast<uint64_t>(plan.windowRuns * kBucketBandWindows)));
  const int bandShift = std::min(fitting - 1, Buckets::kMaxBandShift);
  Buckets buckets;
  TB_TRY(buckets.open(plan.pattern, bandShift, plan.totalRuns, stored.count / static_cast<int64_t>(plan.runElements)));
  BlockReader values(stored, plan.blockElements);
  BucketSink sink(values, buckets);
  TB_TRY(walkLevels(plan.levels(), values.batchSize, sink));
  Bands bands(writer, absent, plan.totalRuns, plan.runElements, int64_t{1} << bandShift);
  buckets.drainInto(bands);
  bands.finish();
  return {};
}

}  // namespace

Status densifyCodes(SparseOperand& sparse, const Background& absent, Output& result) {
  int64_t total = 0;
  TB_TRY(countElements(sparse.shape, "the tensor", total));
  if (sparse.values.count <= total / kNearlyEmpty) TB_TRY(sparse.checkLevels());
  ElementWriter writer;
  TB_TRY(writer.open(result, sparse.values.layoutAs(sparse.shape)));
  if (total == 0) return {};

  ScatterPlan plan(sparse);
  int64_t slabRuns = 0;
  TB_TRY(plan.findOrderedSlab(slabRuns));
  if (slabRuns <= kLongestBandWindows * plan.windowRuns)
    return placeInBands(sparse.values, absent, plan, slabRuns, writer);
  return placeThroughBuckets(sparse.values, absent, plan, writer);
}

}  // namespace tensorbits
