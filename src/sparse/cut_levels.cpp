#include "sparse/cut_levels.h"

#include "core/bytes.h"
#include "elements/element_writer.h"
#include "sparse/level_filter.h"

namespace tensorbits {
namespace {

/// Goes down the levels with a list of the nodes that are kept.
class LevelCutter {
 public:
  LevelCutter(const Operand& values, AnyOutput& result)
      : values_(values), batchSize_(entryBatchSize(values)), result_(result) {
    nodes_.startWhole(1);
  }

  /// Without a `cut`, the level keeps all the children of the nodes above.
  Status descend(const Level& level, size_t number, const Cut* cut) {
    if (level.csr != nullptr) {
      TB_TRY(cutCsr(*level.csr, number, cut));
    } else if (cut != nullptr) {
      TB_TRY(cutDense(level.size, *cut));
    }
    nodesEach_ = level.csr == nullptr && cut == nullptr ? nodesEach_ * level.size : 1;
    levelNodes_ = level.csr != nullptr ? level.csr->entries() : levelNodes_ * level.size;
    isWhole_ = isWhole_ && cut == nullptr;
    return {};
  }

  Status writeValues() {
    Gathered kept(values_, nodes_, nodesEach_);
    if (!isWhole_) TB_TRY(kept.open());
    const Operand& values = isWhole_ ? values_ : kept.operand();
    return copyElements(values, values.layoutAs({&values.count, 1}), result_.part(Part::kCodes));
  }

 private:
  Status cutDense(int64_t size, const Cut& cut) {
    const int64_t parents = nodes_.count() * nodesEach_;
    TB_TRY(checkEntryCount(levelNodes_ * size));
    TB_TRY(checkEntryCount(parents * cut.size));
    NodeList children;
    TB_TRY(children.allocate(cut.picks != nullptr ? parents * cut.size : parents, cut.picks == nullptr));
    uint32_t* next = children.singles();
    kernels::NodeRun* nextRun = children.runs();
    uint32_t count = 0;
    for (size_t item = 0; item < nodes_.items; ++item) {
      const int64_t first = nodes_.firstOf(item) * nodesEach_ * size;
      const int64_t end = first + (nodes_.placeOf(item + 1) - nodes_.placeOf(item)) * nodesEach_ * size;
      for (int64_t base = first; base < end; base += size) {
        count += static_cast<uint32_t>(cut.size);
        if (cut.picks == nullptr) {
          *nextRun++ = {static_cast<uint32_t>(base + cut.begin), count};
          continue;
        }
        for (int64_t i = 0; i < cut.size; ++i) *next++ = static_cast<uint32_t>(base + cut.picks[i]);
      }
    }
    children.items = cut.picks != nullptr ? count : static_cast<size_t>(parents);
    nodes_.swap(children);
    return {};
  }

  Status cutCsr(const CsrLevel& level, size_t number, const Cut* cut) {
    if (isWhole_) return writeLevel(level, number, cut);
    HeapTensor joined(level.segments().windowBytes());
    NodeList children;
    Operand segments;
    TB_TRY(joinSegments(level, joined, children));
    TB_TRY(segments.open({&joined, kUint32}, "segments"));
    Gathered indices(level.indices(), children, 1);
    TB_TRY(indices.open());
    const Status status = writeLevel({segments, indices.operand(), level.size()}, number, cut);
    if (status.code() == ErrorCode::kFormat) return level.refuse();
    if (!status.ok()) return {status.code(), status.message()};
    if (cut != nullptr) {
      kernels::findNodes(children.runs(), {nodes_.singles(), nodes_.items});
    } else {
      nodes_.swap(children);
    }
    return {};
  }

  /// Gives the segments of the nodes that are kept, one after another, and lists their entries.
  Status joinSegments(const CsrLevel& level, HeapTensor& joined, NodeList& children) const {
    const int64_t parents = nodes_.count() * nodesEach_;
    Gathered starts(level.segments(), nodes_, nodesEach_);
    Gathered ends(level.segments(), nodes_, nodesEach_, 1);
    TB_TRY(checkEntryCount(parents));
    TB_TRY(joined.allocate({}, (parents + 1) * static_cast<int64_t>(sizeof(uint32_t))));
    TB_TRY(children.allocate(parents, true));
    TB_TRY(starts.open());
    TB_TRY(ends.open());
    auto* const segments = reinterpret_cast<uint32_t*>(joined.residentResult());
    segments[0] = 0;
    kernels::SegmentJoiner joiner{segments + 1, children.runs()};
    IndexWindow startWindow(starts.operand());
    IndexWindow endWindow(ends.operand());
    const auto bound = static_cast<uint32_t>(endWindow.boundFor(level.entries() + 1));
    for (const auto [first, count] : Pieces(0, parents, endWindow.capacity())) {
      if (!joiner.add(startWindow.at(first, count), endWindow.at(first, count), count, bound)) return level.refuse();
      TB_TRY(checkEntryCount(joiner.total));
    }
    children.items = joiner.runCount;
    return {};
  }

  /// Leaves the entries of `level` that are kept in `nodes_`.
  Status writeLevel(const CsrLevel& level, size_t number, const Cut* cut) {
    if (cut != nullptr) return LevelFilter(*cut, nodes_).write(level, batchSize_, number, result_);
    const int64_t entries = level.entries();
    const int64_t segmentCount = level.parents() + 1;
    nodes_.startWhole(entries);
    const DType dtype = indexTypeFor(level.size());
    Appender indices;
    TB_TRY(indices.open(result_.part(Part::kIndices, number), {dtype, {&entries, 1}}, kBatchesPerWindow * batchSize_));
    CsrReader reader(level, IndexOrder::kUnchecked, batchSize_);
    for (CsrReader::Batch batch{}; reader.next(level.parents(), 1, 0, batch); indices.commit(batch.count)) {
      kernels::copyBytes(indices.reserve(batch.count),
                         level.isWide() ? kernels::bytesOf(batch.wideIndices) : kernels::bytesOf(batch.indices),
                         batch.count * dtype.unpackedSize());
    }
    TB_TRY(reader.finish());
    indices.flush();

    ElementWriter segments;
    TB_TRY(segments.open(result_.part(Part::kSegments, number), {indexTypeFor(entries), {&segmentCount, 1}}));
    IndexWindow window(level.segments());
    for (const auto [first, count] : Pieces(0, segmentCount, window.capacity()))
      segments.write(kernels::bytesOf(window.at(first, count)), count);
    return {};
  }

  const Operand& values_;
  size_t batchSize_;
  AnyOutput& result_;
  NodeList nodes_;
  /// Dense levels that keep all are not listed. Each node of the list stands for this many of the current level.
  int64_t nodesEach_ = 1;
  /// How many nodes the current level has in the source.
  int64_t levelNodes_ = 1;
  bool isWhole_ = true;
};

}  // namespace

Status cutLevels(const SparseOperand& sparse, std::span<const Cut> cuts, AnyOutput& result) {
  LevelCutter cutter(sparse.values, result);
  for (size_t i = 0; i < sparse.levels().size(); ++i) {
    const Level& level = sparse.levels()[i];
    const bool isCut = !cuts.empty() && (cuts[i].picks != nullptr || cuts[i].size < level.size);
    TB_TRY(cutter.descend(level, i, isCut ? &cuts[i] : nullptr));
  }
  return cutter.writeValues();
}

}  // namespace tensorbits
