// Runs a GPU kernel on the host, with a fiber for each thread of a block.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

namespace halite::simt {

inline constexpr int warpWidth = 32;

namespace emulator {

/// Runs the blocks one after another. `threads` is a multiple of the warp's width.
void run(int blocks, int threads, const std::function<void(int block, int index)>& kernel);

// The emulated kernel calls these.
int lane();
/// Waits for the rest of the warp, and returns what each lane gave.
const std::array<std::uint32_t, warpWidth>& shareInWarp(std::uint32_t value);
void waitForBlock();

} // namespace emulator
} // namespace halite::simt
