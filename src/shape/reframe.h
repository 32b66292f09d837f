#pragma once

#include "elements/background.h"
#include "elements/element_writer.h"

namespace tensorbits {

/// A frame of shape `to` laid over a tensor of shape `from`, with its corner at the coordinates `corner`. It cuts where
/// it lies inside the tensor, and pads where it reaches out.
struct Reframing {
  IntList from;
  IntList to;
  IntList corner;
};

/// Starts a frame as the whole of `from`, for the list `name` to change with its `entries`, one for each leading axis.
Status frameWhole(IntList from, const char* name, size_t entries, Dims& corner, Dims& to);

/// Writes what the frame shows of `tensor`, to a result with as many elements as the frame.
Status reframe(const Operand& tensor, const Reframing& frame, const Background& background, const Layout& layout,
               Output& result);
/// The same to a result that is allocated already.
void reframe(const Operand& tensor, const Reframing& frame, const Background& background, ElementWriter& writer);

}  // namespace tensorbits
