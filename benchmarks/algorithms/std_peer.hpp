// Registers peers that use the standard library, whose parallel algorithms libstdc++ runs on TBB.
#pragma once

#include "peer.hpp"

#include <algorithm>
#include <execution>
#include <new>
#include <numeric>

namespace bench {

using std::execution::par_unseq;

inline constexpr std::align_val_t host_alignment{128};

inline const memory_space host_memory = {
    [](std::size_t byte_count) {
        return std::shared_ptr<void>(operator new(byte_count, host_alignment),
                                     [](void* memory) { operator delete(memory, host_alignment); });
    },
    [](void* destination, const void* source, std::size_t byte_count) { std::memcpy(destination, source, byte_count); },
    [](void* destination, int byte, std::size_t byte_count) { std::memset(destination, byte, byte_count); }, nullptr};

/// Registers `function(operands)`, which returns the result or void, as the peer `key`. Without TBB the parallel
/// algorithms are sequential, so it is only a reference.
template <class Function>
algorithm_peer& add_std_peer(std::string key, Function function) {
    return add_peer(HAS_TBB ? "TBB" : "", std::move(key), &host_memory, function);
}

/// Registers `function(operands)` as the untimed reference for `key`, which the standard library lacks.
template <class Function>
algorithm_peer& add_reference(std::string key, Function function) {
    return add_peer("", std::move(key), &host_memory, function);
}

} // namespace bench
