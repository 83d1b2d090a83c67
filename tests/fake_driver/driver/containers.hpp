// Containers on malloc. The tests replace operator new to count and fail clx's allocations, not the driver's.
#pragma once

#include <cstdlib>
#include <list>
#include <set>
#include <string>
#include <vector>

namespace fake_driver {

inline void* allocate_zeroed(std::size_t bytes) {
    void* const memory = std::calloc(bytes == 0 ? 1 : bytes, 1);
    if (memory == nullptr) std::abort();
    return memory;
}

template <class T>
struct allocator {
    using value_type = T;
    allocator() = default;
    template <class U>
    allocator(const allocator<U>& /*other*/) {}
    T* allocate(std::size_t count) { return static_cast<T*>(allocate_zeroed(count * sizeof(T))); }
    void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }
    bool operator==(const allocator&) const = default;
};

template <class T>
using vector = std::vector<T, allocator<T>>;
template <class T>
using list = std::list<T, allocator<T>>;
template <class T>
using set = std::set<T, std::less<>, allocator<T>>;
using string = std::basic_string<char, std::char_traits<char>, allocator<char>>;

/// Returns the substrings of `input` between occurrences of `separator`.
inline vector<std::string_view> split(std::string_view input, char separator) {
    vector<std::string_view> parts;
    for (std::size_t end = 0; end != std::string_view::npos; input.remove_prefix(end + 1)) {
        end = input.find(separator);
        parts.push_back(input.substr(0, end));
    }
    return parts;
}

/// Returns a copy of the key-value list `properties`, with its terminator; empty if it is null.
template <class T>
vector<T> copy_properties(const T* properties) {
    if (properties == nullptr) return {};
    const T* end = properties;
    while (*end != 0) end += 2;
    return {properties, end + 1};
}

template <class T>
T find_property(const vector<T>& properties, int key, T default_value) {
    for (std::size_t i = 0; i + 1 < properties.size(); i += 2)
        if (properties[i] == static_cast<T>(key)) return properties[i + 1];
    return default_value;
}

} // namespace fake_driver
