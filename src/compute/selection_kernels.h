#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tensorbits/dtype.h"

// Keeping the best elements of a slice: the largest or the smallest, then those of lower index, and NaN last.
namespace tensorbits::kernels {

struct Candidate {
  /// A better number has a higher rank.
  uint64_t rank;
  /// The unpacked element's bytes.
  uint64_t element;
  int32_t index;
  /// The element as float32.
  float number;
};

/// Consecutive unpacked elements, and the same as float32.
struct Offered {
  const uint8_t* elements;
  const uint8_t* floats;
  DType dtype;
  size_t count;
};

/// Holds up to `capacity` candidates, at least 1, as a heap with the worst on top.
class Selection {
 public:
  Selection(Candidate* room, size_t capacity, bool wantsLargest)
      : heap_(room), capacity_(capacity), sign_(wantsLargest ? 1 : -1) {}

  /// Offers elements of a slice, whose indices go on from all that came before. With a `mask`, only those whose byte
  /// there is not 0.
  void offerAlong(const Offered& offered, int32_t firstIndex, const uint8_t* mask);
  /// Offers each of as many selections one element, whose index is above all that came before.
  static void offerAcross(Selection* selections, const Offered& offered, int32_t index);
  /// Offers a number at any index, and says whether it was taken. Its `element` is a float32.
  bool offer(double number, int32_t index);

  /// Leaves the candidates in their room, best first, and starts anew.
  void sort();

 private:
  bool mayBeat(const Offered& offered, size_t at) const;
  void offerElement(const Offered& offered, size_t at, int32_t index);
  bool insert(const Candidate& candidate);
  void sink(const Candidate& candidate, size_t size);

  Candidate* heap_;
  size_t capacity_;
  size_t size_ = 0;
  float sign_;
  /// No later element can enter whose number, times `sign_`, is this or less.
  float bar_ = __builtin_nanf("");
};

/// The largest element of each row of `length`, in a dtype that float32 holds. `scratch` has a double for each row.
void findLargest(const Offered& offered, size_t length, double* scratch, uint32_t* indices, uint8_t* values);

/// Copies the low `size` bytes of `count` fields of candidates, which lie `stride` candidates apart.
void gatherFields(const void* first, size_t stride, size_t count, size_t size, uint8_t* out);

}  // namespace tensorbits::kernels
