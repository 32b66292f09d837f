#pragma once

#include "tensorbits/forms.h"

// Operations that move elements of any dtype without changing them. A result has the form of its argument, and no
// padded rows. A packed tensor keeps its bit order, each code goes on standing for the same number, and a sparse tensor
// keeps its fill and costs what its entries do. These are `kArgument`: cutting a GGML block or leaving a last axis that
// is not whole blocks, and moving sparse values that are quantized in blocks.
namespace tensorbits {

/// What a 0 means in the shape given to `reshape`.
enum class ZeroSize : uint8_t { kReject, kCopy, kLiteral };

/// Gives the elements another shape, inferring one -1. A shape that does not hold them is `kShape`. Groups stay as they
/// are, and where they are not blocks of the new shape, or the axis of a `groupIndex` is lost, the call is `kArgument`.
Status reshape(const AnyTensor& tensor, IntList requested, ZeroSize zero, AnyOutput& result);

/// Moves axis `permutation[i]` to position `i`, and groups with their elements. Without a permutation the axes are
/// reversed. One that does not name each axis once is `kShape`. The result is written out of order.
Status transpose(const AnyTensor& tensor, std::optional<IntList> permutation, AnyOutput& result);

/// The indices of an axis from `begin` up to `end`, by default all. A negative bound counts from the end.
struct Range {
  int64_t begin = 0;
  std::optional<int64_t> end = std::nullopt;
};

/// Copies a range of each leading axis, and all of the others. A bound outside its axis, or `begin` past `end`, is
/// `kIndex`. The work follows the size of the result. A range that begins inside a group gives smaller groups.
Status slice(const AnyTensor& tensor, std::span<const Range> ranges, AnyOutput& result);

/// Copies the entries of `axis` that `indices` names, whose shape takes the place of that axis. A negative index counts
/// from the end, and one outside the axis is `kIndex`. The work follows the size of the result. Where the axis has
/// several groups, each entry taken gets its own parameters. On the axis of a `groupIndex`, the indices are a vector.
Status take(const AnyTensor& tensor, const TensorView& indices, int64_t axis, AnyOutput& result);

/// Joins one or more tensors of one form along `axis`, in the first one's bit order. They need one dtype (`kDType`) and
/// equal other axes (`kShape`). Groups stay as they are, or become one where they span the axis and have equal
/// parameters. Where they are not blocks of the result, or the parameters differ in kind, the call is `kArgument`.
Status concat(std::span<const AnyTensor> tensors, int64_t axis, AnyOutput& result);
inline Status concat(std::span<const TensorView> tensors, int64_t axis, AnyOutput& result) {
  return concat(std::vector<AnyTensor>(tensors.begin(), tensors.end()), axis, result);
}

/// How many entries an axis gains at each end.
struct PadWidths {
  int64_t before = 0;
  int64_t after = 0;
};

/// Lengthens the leading axes of a plain or quantized tensor with `fill`, by default 0. A negative width is `kShape`,
/// and a `fill` that the dtype cannot hold is `kValue`.
///
/// For a quantized tensor `fill` is a code: by default, in each group, the one that stands for zero. A new group has
/// the scale 1, and no zero point or offset of its own. These are `kArgument`: widths that shift elements within their
/// blocks, the default where no code stands for zero, and a `groupIndex`.
Status pad(const AnyTensor& tensor, std::span<const PadWidths> widths, std::optional<Scalar> fill, AnyOutput& result);

}  // namespace tensorbits
