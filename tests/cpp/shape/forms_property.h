#pragma once

#include "support/properties.h"

// Moving a tensor's elements and then dequantizing gives the same bits as doing so in the other order.
namespace tensorbits::testing {

std::string movedBlocksAgrees(Choices& choices);
std::string movedIndexedAgrees(Choices& choices);

}  // namespace tensorbits::testing
