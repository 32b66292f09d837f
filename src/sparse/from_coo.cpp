#include "sparse/conversions.h"
#include "sparse/counting_sort.h"
#include "sparse/entry_writer.h"

namespace tensorbits {
namespace {

constexpr ErrorCode kFormat = ErrorCode::kFormat;

/// Extends each position by coordinates on further axes of these sizes. Returns how many coordinates were sound.
[[gnu::noinline]] size_t extend(std::span<Entry> entries, const int64_t* given, IntList sizes) {
  size_t next = 0;
  for (Entry& entry : entries) {
    for (const int64_t size : sizes) {
      if (!isBelow(given[next], size)) return next;
      entry.position = entry.position * size + given[next++];
    }
  }
  return next;
}

Status addAxes(const Operand& coordinates, IntList sizes, std::span<Entry> entries) {
  const size_t rank = sizes.size();
  WideIndexWindow window(coordinates);
  for (const auto [first, count] : Pieces(0, std::ssize(entries), coordinates.window(sizeof(int64_t) * rank))) {
    const int64_t start = first * std::ssize(sizes);
    const size_t sound =
        extend(entries.subspan(static_cast<size_t>(first), count), window.at(start, count * rank), sizes);
    if (sound == count * rank) continue;
    return coordinates.refuseValue(kFormat, start + static_cast<int64_t>(sound), "a whole number from 0 to below {}",
                                   sizes[sound % rank]);
  }
  return {};
}

Status openIndices(const TensorView& view, IntList shape, Operand& values, Operand& indices) {
  TB_TRY(indices.openIndices(view, "indices"));
  if (indices.rank() != 1 && (indices.rank() != 2 || indices.rowLength != std::ssize(shape))) {
    return fail(kFormat, "indices has the shape {}; expected [count] or [count, {}]. Give an array for each axis as {}",
                indices.shape(), shape.size(), "coordinates");
  }
  return checkValueCount(values, indices.shape()[0], "position given");
}

/// The coordinates on one axis.
struct AxisOperand {
  Status open(std::span<const TensorView> views, size_t axis, Operand& values) {
    name = fail(kFormat, "coordinates[{}]", axis);
    TB_TRY(coordinates.openIndices(views[axis], name.message()));
    if (coordinates.rank() != 1 || (axis > 0 && coordinates.count != values.count)) {
      return fail(kFormat, "{} has the shape {}; expected [{}], as there are that many values", coordinates.name,
                  coordinates.shape(), values.count);
    }
    return checkValueCount(values, coordinates.count, "position given");
  }

  Status name;
  Operand coordinates;
};

/// `rows` and `columns` are one array of pairs, or an array each. It leaves `result` alone unless it sets `isDone`.
Status tryCounting(IntList shape, const Operand& rows, const Operand& columns, const Operand& values, AnyOutput& result,
                   bool& isDone) {
  CountingSort sort(shape[0], shape[1], values);
  if (!sort.isWorthTrying()) return {};
  const size_t stride = &rows == &columns ? 2 : 1;
  IndexWindow rowWindow(rows);
  IndexWindow columnWindow(columns);
  for (int pass = 0; pass < 2; ++pass) {
    TB_TRY(sort.startPass());
    for (const auto [first, count] : Pieces(0, values.count, rowWindow.capacity() / stride)) {
      const uint32_t* const rowsAt = rowWindow.at(first * static_cast<int64_t>(stride), count * stride);
      if (!sort.take({rowsAt, stride == 2 ? rowsAt + 1 : columnWindow.at(first, count), count, stride})) return {};
    }
  }
  isDone = true;
  TB_TRY(LevelPlan::unblocked(shape, std::nullopt, 1).describe(shape, result));
  return sort.write(result);
}

}  // namespace

Status codesFromCoo(const CooTensor& entries, Operand& values, AnyOutput& result) {
  const IntList shape = entries.shape;
  if (entries.indices.has_value() == entries.coordinates.has_value()) {
    return fail(ErrorCode::kArgument, "{} given; expected one of them",
                entries.indices ? "both indices and coordinates are" : "neither indices nor coordinates is");
  }
  int64_t positions = 0;
  TB_TRY(countPositions(shape, "the tensor", positions, kFormat));
  if (shape.empty()) return fail(ErrorCode::kShape, "shape is []; expected at least one axis");
  const std::span<const TensorView> axes = entries.coordinates.value_or(std::span<const TensorView>());
  if (entries.coordinates && axes.size() != shape.size())
    return fail(kFormat, "coordinates has {} arrays; expected one for each axis of {}", axes.size(), shape);
  AxisOperand first;
  AxisOperand later;
  TB_TRY(entries.indices ? openIndices(*entries.indices, shape, values, first.coordinates)
                         : first.open(axes, 0, values));
  const bool isFlat = entries.indices && first.coordinates.rank() == 1;

  if (shape.size() == 2 && !isFlat) {
    if (!entries.indices) TB_TRY(later.open(axes, 1, values));
    bool isDone = false;
    TB_TRY(
        tryCounting(shape, first.coordinates, (entries.indices ? first : later).coordinates, values, result, isDone));
    if (isDone) return {};
  }

  EntryList list;
  TB_TRY(list.allocate(values.count));
  list.add(nullptr, static_cast<size_t>(values.count));
  // Flat indices are coordinates in a shape of rank 1.
  TB_TRY(addAxes(first.coordinates,
                 isFlat            ? IntList(&positions, 1)
                 : entries.indices ? shape
                                   : shape.first(1),
                 list.entries()));
  for (size_t axis = 1; axis < axes.size(); ++axis) {
    TB_TRY(later.open(axes, axis, values));
    TB_TRY(addAxes(later.coordinates, shape.subspan(axis, 1), list.entries()));
  }
  TB_TRY(list.sort(positions));
  if (const Entry* repeat = entries.duplicates == Duplicates::kRefuse ? list.firstRepeat() : nullptr) {
    return fail(kFormat, "entries {} and {} are both at {}; expected each position once. {}", repeat[-1].source,
                repeat->source, Position{shape, repeat->position}, kSummingAdvice);
  }
  return LevelWriter(shape, std::nullopt, result).writeList(list, values, 1, result.part(Part::kCodes));
}

}  // namespace tensorbits
