#pragma once

#include "support/properties.h"

// Each holds a tensor of any form to plain loops over its numbers, and gets the same bits with another window.
namespace tensorbits::testing {

std::string linearAgrees(Choices& choices);
std::string nearestAgrees(Choices& choices);
std::string hammingAgrees(Choices& choices);
std::string topKAgrees(Choices& choices);
std::string summarizeAgrees(Choices& choices);

/// With any numbers in a sparse matrix's levels, each operation succeeds exactly if they are sound.
std::string damagedProductAgrees(Choices& choices);

}  // namespace tensorbits::testing
