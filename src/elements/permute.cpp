#include "elements/permute.h"

#include "elements/box.h"
#include "elements/element_reader.h"
#include "elements/transpose_kernels.h"

namespace tensorbits {
namespace {

/// A tile holds up to about twice this many windows, or four times where the input lies in memory.
constexpr size_t kTileWindows = 16;
/// Rows of a tile that are a power of two apart would fight over a few cache sets.
constexpr int64_t kRowPadding = 64;
constexpr int64_t kShortestPaddedRow = 512;
/// A multiple of this many rows fills whole cache lines of the result.
constexpr int64_t kBandRows = 64;
/// A tile with more runs than this is built in the cache even where the result lies in memory.
constexpr int64_t kMostRunsInPlace = 8;
/// Runs of a page or so are fetched ahead as the kernel reads them, and need no copy first.
constexpr int64_t kShortestRunInPlace = 2048;

/// The input or the result, as a tile sees it.
struct Side {
  Dims axes;           // From outermost to innermost.
  Dims strides;        // By input axis, in items.
  Dims tileStrides;    // By input axis, in bytes.
  size_t runAxes = 0;  // How many inner axes form the tile's contiguous runs.
  int64_t runItems = 1;
  int64_t tileBytes = 0;

  size_t axisAt(size_t position) const { return static_cast<size_t>(axes[position]); }
  size_t innermost() const { return axisAt(axes.size() - 1); }
};

/// Moves tiles that are long on both sides: reads their runs, rearranges them in the cache, and writes their runs.
class TileMover {
 public:
  TileMover(const Operand& tensor, const Permutation& permutation, Output& result)
      : tensor_(tensor),
        reader_(tensor),
        resident_(tensor.isPlain() ? tensor.bytes->residentBytes() : nullptr),
        result_(result),
        sizes_(permutation.sizes) {
    out_.axes = permutation.axes;
    // A last axis that stays last makes one item, unless it is too long to hold.
    const auto elementSize = static_cast<int64_t>(tensor.elementSize());
    const bool lastStays = out_.innermost() + 1 == sizes_.size();
    if (lastStays && sizes_.back() * elementSize <= static_cast<int64_t>(tensor.windowBytes())) {
      itemElements_ = sizes_.back();
      sizes_.pop();
      out_.axes.pop();
    }
    itemBytes_ = itemElements_ * elementSize;
    for (size_t axis = 0; axis < sizes_.size(); ++axis) in_.axes.push(static_cast<int64_t>(axis));
    for (Side* side : {&in_, &out_}) {
      side->strides = side->tileStrides = sizes_;
      int64_t stride = 1;
      for (size_t i = sizes_.size(); i-- > 0; stride *= sizes_[side->axisAt(i)])
        side->strides[side->axisAt(i)] = stride;
    }
    chooseTile();
  }

  void run() {
    Dims corner(sizes_.size(), 0);
    extents_ = tile_;
    do {
      int64_t inOrigin = 0;
      int64_t outOrigin = 0;
      for (size_t axis = 0; axis < sizes_.size(); ++axis) {
        extents_[axis] = std::min(tile_[axis], sizes_[axis] - corner[axis]);
        inOrigin += corner[axis] * in_.strides[axis];
        outOrigin += corner[axis] * out_.strides[axis];
      }
      moveTile(inOrigin, outOrigin);
    } while (advance(corner));
  }

 private:
  void chooseTile() {
    const auto window = static_cast<int64_t>(tensor_.windowBytes());
    int64_t run = 1;
    while (4 * run * run * itemBytes_ <= window * static_cast<int64_t>(kTileWindows)) run *= 2;
    tile_ = Dims(sizes_.size(), 1);
    for (; productOf(tile_) * itemBytes_ < window && !sameShape(tile_, sizes_); run *= 2) {
      // Short writes cost more than short reads, unless the kernel waits for memory at the start of each row.
      lengthenRuns(in_, resident_ != nullptr ? run * 2 : run);
      lengthenRuns(out_, run * 2);
    }
  }

  void lengthenRuns(const Side& side, int64_t items) {
    for (size_t i = sizes_.size(); i-- > 0 && items > 1;) {
      const size_t axis = side.axisAt(i);
      tile_[axis] = std::clamp(items, tile_[axis], sizes_[axis]);
      items /= sizes_[axis];
    }
  }

  bool advance(Dims& corner) const {
    for (size_t i = sizes_.size(); i-- > 0;) {
      const size_t axis = out_.axisAt(i);
      corner[axis] += tile_[axis];
      if (corner[axis] < sizes_[axis]) return true;
      corner[axis] = 0;
    }
    return false;
  }

  void layOut(Side& side) const {
    side.runAxes = 0;
    side.runItems = 1;
    side.tileBytes = itemBytes_;
    bool contiguous = true;
    for (size_t i = sizes_.size(); i-- > 0;) {
      const size_t axis = side.axisAt(i);
      side.tileStrides[axis] = side.tileBytes;
      side.tileBytes *= extents_[axis];
      if (!contiguous) continue;
      ++side.runAxes;
      side.runItems *= extents_[axis];
      contiguous = extents_[axis] == sizes_[axis];
      if (!contiguous && side.tileBytes >= kShortestPaddedRow) side.tileBytes += kRowPadding;
    }
  }

  /// Steps through a side's runs: `first` is in the tensor, in items, and `second` in the tile, in bytes.
  void addRunAxes(const Side& side, Odometer& runs) const {
    for (size_t i = 0; i + side.runAxes < sizes_.size(); ++i) {
      const size_t axis = side.axisAt(i);
      runs.addAxis(extents_[axis], side.strides[axis], side.tileStrides[axis]);
    }
  }

  void moveTile(int64_t inOrigin, int64_t outOrigin) {
    layOut(out_);
    const int64_t runs = productOf(extents_) / out_.runItems;
    uint8_t* resident = runs <= kMostRunsInPlace ? result_.residentResult() : nullptr;
    if (resident != nullptr) {
      layOutInPlace(out_);
      return fillTile(inOrigin, resident + outOrigin * itemBytes_);
    }
    uint8_t* tile = outBuffer_.reserve(static_cast<size_t>(out_.tileBytes));
    fillTile(inOrigin, tile);
    Odometer writes;
    addRunAxes(out_, writes);
    do {
      result_.write((outOrigin + writes.first) * itemBytes_, tile + writes.second,
                    static_cast<size_t>(out_.runItems * itemBytes_));
    } while (writes.next());
  }

  void layOutInPlace(Side& side) const {
    for (size_t axis = 0; axis < sizes_.size(); ++axis) side.tileStrides[axis] = side.strides[axis] * itemBytes_;
  }

  /// Reads the input in bands of about a window, so that only the result's tile has to stay in the cache.
  void fillTile(int64_t origin, uint8_t* tile) {
    layOut(in_);
    const size_t rowAxis = out_.innermost();
    const int64_t rows = extents_[rowAxis];
    const bool isInRuns = rowAxis + in_.runAxes >= sizes_.size();
    const int64_t rowsPerWindow = static_cast<int64_t>(tensor_.windowBytes()) / (in_.tileBytes / rows);
    const int64_t band = isInRuns ? rows : std::max<int64_t>(rowsPerWindow / kBandRows, 1) * kBandRows;
    for (const auto [first, count] : Pieces(0, rows, static_cast<size_t>(band))) {
      extents_[rowAxis] = static_cast<int64_t>(count);
      rearrange(readBand(origin + first * in_.strides[rowAxis]), tile + first * itemBytes_);
    }
    extents_[rowAxis] = rows;
  }

  const uint8_t* readBand(int64_t origin) {
    layOut(in_);
    if (resident_ != nullptr &&
        (in_.runItems == productOf(extents_) || in_.runItems * itemBytes_ >= kShortestRunInPlace)) {
      layOutInPlace(in_);
      return resident_ + origin * itemBytes_;
    }
    uint8_t* band = inBuffer_.reserve(static_cast<size_t>(in_.tileBytes));
    Odometer reads;
    addRunAxes(in_, reads);
    do {
      reader_.copy((origin + reads.first) * itemElements_, static_cast<size_t>(in_.runItems * itemElements_),
                   band + reads.second);
    } while (reads.next());
    return band;
  }

  void rearrange(const uint8_t* in, uint8_t* out) const {
    const size_t columnAxis = in_.innermost();
    const size_t rowAxis = out_.innermost();
    const auto narrowed = [](int64_t value) { return static_cast<size_t>(value); };
    const kernels::Matrix matrix{narrowed(extents_[rowAxis]), narrowed(extents_[columnAxis]), narrowed(itemBytes_),
                                 narrowed(in_.tileStrides[rowAxis]), narrowed(out_.tileStrides[columnAxis])};
    if (rowAxis == columnAxis || !kernels::canTransposeWithVectors(matrix)) {
      // Where the last axis stays last, its part of the tile is one item.
      const bool staysLast = rowAxis == columnAxis;
      Box box(matrix.size * (staysLast ? matrix.rows : 1));
      for (size_t i = 0; i + (staysLast ? 1 : 0) < sizes_.size(); ++i) {
        const size_t axis = out_.axisAt(i);
        box.addAxis(extents_[axis], in_.tileStrides[axis], out_.tileStrides[axis]);
      }
      return box.copy(in, out);
    }
    Odometer others;
    for (size_t axis = 0; axis < sizes_.size(); ++axis) {
      if (axis != rowAxis && axis != columnAxis)
        others.addAxis(extents_[axis], in_.tileStrides[axis], out_.tileStrides[axis]);
    }
    do {
      kernels::transposeMatrix(in + others.first, out + others.second, matrix);
    } while (others.next());
  }

  const Operand& tensor_;
  ElementReader reader_;
  /// The elements, if they lie plainly in memory.
  const uint8_t* resident_;
  Output& result_;
  Dims sizes_;
  int64_t itemElements_ = 1;
  int64_t itemBytes_ = 1;
  Side in_;
  Side out_;
  Dims tile_;
  Dims extents_;  // Of the current tile, which may be cut short at an edge.
  Buffer inBuffer_;
  Buffer outBuffer_;
};

}  // namespace

Permutation::Permutation(IntList shape, IntList order) {
  // Two axes fuse when the outer one's stride is the inner one's whole extent.
  const Dims strides = stridesOf(shape);
  Dims fusedSizes;
  Dims fusedStrides;
  for (const int64_t axis : order) {
    const int64_t size = shape[static_cast<size_t>(axis)];
    const int64_t stride = strides[static_cast<size_t>(axis)];
    if (size == 1) continue;
    if (!fusedSizes.empty() && fusedStrides.back() == size * stride) {
      fusedSizes.back() *= size;
      fusedStrides.back() = stride;
    } else {
      fusedSizes.push(size);
      fusedStrides.push(stride);
    }
  }
  sizes = fusedSizes;
  for (size_t i = 0; i < fusedSizes.size(); ++i) {
    const IntList all = fusedStrides;
    axes.push(std::count_if(all.begin(), all.end(), [&](int64_t stride) { return stride > all[i]; }));
    sizes[static_cast<size_t>(axes.back())] = fusedSizes[i];
  }
}

void permuteElements(const Operand& tensor, const Permutation& permutation, Output& result) {
  TileMover(tensor, permutation, result).run();
}

}  // namespace tensorbits
