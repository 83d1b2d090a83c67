// The registry of the other libraries' implementations of the algorithms. nvcc reads this file too, as C++17.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace bench {

/// Runs an algorithm once. Returns the to_value() of its sum or count, or 0 if it has none.
using algorithm_job = std::function<std::uint64_t()>;

/// Returns `result` in the form in which candidates are compared: an integer's value, or a hash of the bytes.
template <class T>
std::uint64_t to_value(const T& result) {
    if constexpr (std::is_integral_v<T>) {
        return static_cast<std::uint64_t>(result);
    } else {
        unsigned char bytes[sizeof(T)];
        std::memcpy(bytes, &result, sizeof(T));
        std::uint64_t hash = 0;
        for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001B3;
        return hash;
    }
}

/// Returns to_value(function(arguments...)), or 0 if `function` returns void.
template <class Function, class... Arguments>
std::uint64_t invoke_for_value(Function& function, Arguments&... arguments) {
    if constexpr (std::is_void_v<decltype(function(arguments...))>)
        return function(arguments...), 0;
    else
        return to_value(function(arguments...));
}

/// A peer's view of a problem's arrays, in the order in which the task added them.
struct operands {
    struct array {
        /// The start of the allocation: a pointer, or a cl_mem for a peer that uses OpenCL.
        void* memory;
        std::size_t count;
    };
    /// As in the problem.
    std::size_t size, parameter, offset;
    std::vector<array> arrays;
    /// The cl_command_queue.
    void* queue;

    template <class T>
    [[nodiscard]] T* begin(std::size_t index) const {
        return static_cast<T*>(arrays[index].memory) + offset;
    }
    template <class T>
    [[nodiscard]] T* end(std::size_t index) const {
        return begin<T>(index) + arrays[index].count;
    }
};

/// The memory in which a peer has its own copy of the arrays. Each function blocks.
struct memory_space {
    std::shared_ptr<void> (*allocate)(std::size_t byte_count);
    /// Either pointer may also be to host memory.
    void (*copy)(void* destination, const void* source, std::size_t byte_count);
    void (*fill)(void* destination, int byte, std::size_t byte_count);
    /// Returns the name of the device that has the memory. It is null for host memory.
    std::string (*get_device_name)();
};

struct algorithm_peer {
    /// The candidate's name in the report. It is empty for a reference, which verifies the others and is not timed.
    std::string library;
    /// The `peer_key` of the tasks that this implements.
    std::string key;
    /// Null for a peer that uses the problem's OpenCL buffers.
    const memory_space* memory;
    /// Returns a job that blocks, unless it uses OpenCL. The job may borrow the operands, and is empty if the peer does
    /// not apply to them.
    std::function<algorithm_job(const operands&)> make_job;
    /// If set, converts the outputs to clx's order before they are compared. It receives the job's value.
    std::function<void(const operands&, std::uint64_t)> normalize_outputs{};
};

/// Returns the peers that this executable or module has registered.
inline std::vector<algorithm_peer>& get_algorithm_peers() {
    static std::vector<algorithm_peer> peers;
    return peers;
}

/// Registers `function(operands)`, which returns the algorithm's result or void, as the peer `key` of `library`.
template <class Function>
algorithm_peer& add_peer(std::string library, std::string key, const memory_space* memory, Function function) {
    const auto make_job = [function](const operands& data) -> algorithm_job {
        return [function, &data] { return invoke_for_value(function, data); };
    };
    return get_algorithm_peers().emplace_back(algorithm_peer{std::move(library), std::move(key), memory, make_job});
}

/// An object at namespace scope that calls `add_all`, which registers a family's tasks or peers, at startup.
struct registration {
    explicit registration(void (*add_all)()) noexcept { add_all(); }
};

/// Returns `name` with the suffix of the scalar type `T`, as in "sum_u32".
template <class T>
std::string append_type(const std::string& name) {
    static_assert(std::is_arithmetic_v<T>);
    const char* const integer_prefix = std::is_signed_v<T> ? "_i" : "_u";
    return name + (std::is_floating_point_v<T> ? "_f" : integer_prefix) + std::to_string(8 * sizeof(T));
}

/// Calls `function` with a value of each of `Types`.
template <class... Types, class Function>
void for_each_type(Function function) {
    (function(Types{}), ...);
}

/// Calls `function` with a value of each element type of the sweep.
template <class Function>
void for_each_scalar(Function function) {
    for_each_type<std::uint8_t, std::int16_t, std::uint32_t, float, std::int64_t, double>(function);
}

/// A key of two members.
struct int_pair {
    std::int32_t first, second;
};

/// An element of 32 bytes.
struct record {
    std::uint32_t words[8];
};

} // namespace bench
