// The last three parameters of every clGet...Info function.
#pragma once

#include "objects.hpp"

#include <cstring>
#include <span>
#include <type_traits>

namespace fake_driver {

struct query_output {
    const object* target;
    std::size_t capacity;
    void* out;
    std::size_t* size_ret;

    [[nodiscard]] cl_int write_bytes(const void* data, std::size_t size) const {
        if (out != nullptr && capacity < size) return CL_INVALID_VALUE;
        if (out != nullptr && size != 0) std::memcpy(out, data, size);
        if (size_ret != nullptr) *size_ret = out == nullptr && target->platform->zero_sizes ? 0 : size;
        return CL_SUCCESS;
    }
    /// `T` is never deduced, because it determines the size of the result.
    template <class T>
    [[nodiscard]] cl_int write_value(std::type_identity_t<T> value) const {
        return write_bytes(&value, sizeof(T));
    }
    template <class Range>
    [[nodiscard]] cl_int write_array(const Range& values) const {
        return write_bytes(std::data(values), std::span(values).size_bytes());
    }
    [[nodiscard]] cl_int write_string(const string& value) const {
        return write_bytes(value.c_str(), value.size() + 1);
    }
    [[nodiscard]] cl_int write_empty() const { return write_bytes(nullptr, 0); }
    /// Returns whether the platform supports the queries that were added after OpenCL 1.2.
    [[nodiscard]] bool is_newer_than_1_2() const { return !target->platform->opencl_1_2; }
};

} // namespace fake_driver
