// Counts the program's allocations and injects failures into them, by replacing operator new.
#pragma once

#include <cstddef>

namespace fake::host_memory {

/// Returns the number of allocations so far.
std::size_t get_allocation_count();
/// Returns the number of allocations that have not been freed.
std::size_t get_live_count();

/// Fails the `n`-th next allocation, counted from 1, and with `is_persistent` all later ones. 0 cancels. Without
/// exceptions only the nothrow forms are counted and failed, since the others could only abort the program.
void fail_allocation(std::size_t n, bool is_persistent = false);
/// Returns whether a failure has been injected since fail_allocation().
bool has_failed();

/// Calls `observer` with every block just before it is freed. Null removes the observer.
void set_free_observer(void (*observer)(const void* memory, std::size_t size));

} // namespace fake::host_memory
