#include <algorithm>
#include <functional>
#include <set>

#include "reference.h"

namespace tensorbits::testing::reference {
namespace {

size_t at(int64_t index) { return static_cast<size_t>(index); }

/// Relates a path through the levels to a place in the dense tensor.
class Geometry {
 public:
  explicit Geometry(const SparseSample& sparse)
      : sparse_(sparse), rank_(sparse.levels.size() - sparse.blockMap.size()) {
    for (size_t level = 0; level < sparse.levels.size(); ++level) sizes_.push_back(sparse.levels[level].size);
    const Ints sizes = byDimension(sizes_);
    shape.assign(sizes.begin(), sizes.begin() + static_cast<ptrdiff_t>(rank_));
    for (size_t block = 0; block < sparse.blockMap.size(); ++block)
      shape[at(sparse.blockMap[block])] *= sizes[rank_ + block];
  }

  size_t placeOf(const Ints& path) const {
    Ints coordinates = byDimension(path);
    for (size_t block = 0; block < sparse_.blockMap.size(); ++block) {
      int64_t& coordinate = coordinates[at(sparse_.blockMap[block])];
      coordinate = coordinate * byDimension(sizes_)[rank_ + block] + coordinates[rank_ + block];
    }
    coordinates.resize(rank_);
    return at(indexOf(coordinates, shape));
  }

  Ints shape;

 private:
  Ints byDimension(const Ints& byLevel) const {
    Ints result(byLevel.size());
    for (size_t level = 0; level < byLevel.size(); ++level) result[at(sparse_.traversalOrder[level])] = byLevel[level];
    return result;
  }

  const SparseSample& sparse_;
  size_t rank_;
  Ints sizes_;
};

Ints extended(Ints path, int64_t index) {
  path.push_back(index);
  return path;
}

}  // namespace

Ints coordinatesOf(int64_t index, const Ints& shape) {
  Ints coordinates(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) coordinates[axis] = index % shape[axis];
  return coordinates;
}

int64_t indexOf(const Ints& coordinates, const Ints& shape) {
  int64_t index = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) index = index * shape[axis] + coordinates[axis];
  return index;
}

Sample transpose(const Sample& tensor, const Ints& permutation) {
  const auto permuted = [&](const Ints& list) {
    Ints result;
    for (const int64_t axis : permutation) result.push_back(list[at(axis)]);
    return result;
  };
  Sample result{tensor.dtype, permuted(tensor.shape), tensor.codes, tensor.bitOrder};
  for (int64_t i = 0; i < countOf(tensor.shape); ++i) {
    result.codes[at(indexOf(permuted(coordinatesOf(i, tensor.shape)), result.shape))] = tensor.codes[at(i)];
  }
  return result;
}

std::optional<Sample> densify(const SparseSample& sparse) {
  std::vector<Ints> paths{{}};
  for (const auto& [isCsr, size, segments, indices] : sparse.levels) {
    if (isCsr && (segments.size() != paths.size() + 1 || segments.front() != 0 ||
                  segments.back() != std::ssize(indices) || !std::is_sorted(segments.begin(), segments.end()))) {
      return std::nullopt;
    }
    std::vector<Ints> longer;
    for (size_t parent = 0; parent < paths.size(); ++parent) {
      for (int64_t i = isCsr ? segments[parent] : 0; i < (isCsr ? segments[parent + 1] : size); ++i) {
        const int64_t index = isCsr ? indices[at(i)] : i;
        if (index < 0 || index >= size) return std::nullopt;
        longer.push_back(extended(paths[parent], index));
      }
    }
    if (std::set<Ints>(longer.begin(), longer.end()).size() != longer.size()) return std::nullopt;
    paths = longer;
  }
  if (paths.size() != sparse.values.codes.size()) return std::nullopt;

  const Geometry geometry(sparse);
  const DType dtype = sparse.values.dtype;
  Sample dense{dtype, geometry.shape, Codes(at(countOf(geometry.shape)), codeOf(sparse.fill, dtype)),
               sparse.values.bitOrder};
  for (size_t i = 0; i < paths.size(); ++i) dense.codes[geometry.placeOf(paths[i])] = sparse.values.codes[i];
  return dense;
}

SparseSample sparsify(const Sample& dense, SparseSample layout) {
  const Geometry geometry(layout);
  const uint64_t fill = codeOf(layout.fill, dense.dtype);
  const std::function<bool(const Ints&)> holdsAnything = [&](const Ints& path) {
    if (path.size() == layout.levels.size()) return dense.codes[geometry.placeOf(path)] != fill;
    for (int64_t i = 0; i < layout.levels[path.size()].size; ++i) {
      if (holdsAnything(extended(path, i))) return true;
    }
    return false;
  };
  std::vector<Ints> paths{{}};
  for (auto& [isCsr, size, segments, indices] : layout.levels) {
    std::vector<Ints> longer;
    if (isCsr) segments.push_back(0);
    for (const Ints& path : paths) {
      for (int64_t i = 0; i < size; ++i) {
        if (isCsr && !holdsAnything(extended(path, i))) continue;
        longer.push_back(extended(path, i));
        if (isCsr) indices.push_back(i);
      }
      if (isCsr) segments.push_back(std::ssize(indices));
    }
    paths = longer;
  }
  layout.values = {dense.dtype, {std::ssize(paths)}, {}, dense.bitOrder};
  for (const Ints& path : paths) layout.values.codes.push_back(dense.codes[geometry.placeOf(path)]);
  return layout;
}

}  // namespace tensorbits::testing::reference
