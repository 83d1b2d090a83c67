// A task is clx's side of an algorithm's benchmark. It creates a problem's arrays, and returns the call to time.
#pragma once

#include "peer.hpp"

#include <clx/clx.hpp>
#include <clx/extras/algorithms.hpp>

#include <optional>
#include <string_view>

namespace bench {

CLX_STRUCT(record, words)

/// The arrays of one task at one size. Each peer receives them in the order in which they were added.
class problem {
public:
    struct array {
        clx::buffer<cl_uchar> bytes;
        std::size_t count;
        bool is_output;
        /// The index of the array that is copied to this one before each run.
        std::optional<std::size_t> source_index;
    };

    /// Returns `count` elements, each of which is the OpenCL C `expression` for its index `i`. It may use `size`,
    /// `parameter`, `random(i)` for 64 random bits, and `run_index(i, n)` for keys in runs whose mean length is n.
    template <class T>
    [[nodiscard]] clx::buffer<T> generate(std::size_t count, std::string_view expression) const {
        auto buffer = clx::buffer<T>::create(queue->context().value(), count).value();
        const clx::computed<T> elements(count, expression, clx::arg("size", cl_ulong{size}),
                                        clx::arg("parameter", cl_ulong{parameter}));
        generator->transform(*queue, elements, buffer, "x").value();
        return buffer;
    }

    /// Adds an input with a copy of `contents`.
    template <class T>
    clx::part<T> add_input(const clx::buffer<T>& contents) {
        const clx::buffer<T> buffer = add_array<T>(contents.size(), false);
        contents.copy_to(*queue, buffer, 0, clx::rest, offset).value();
        return {buffer, offset};
    }
    /// Adds an input of `size` elements, from an `expression` as for generate().
    template <class T>
    clx::part<T> add_input(std::string_view expression) {
        return add_input(generate<T>(size, expression));
    }
    /// Adds an output of `count` elements. All of its bytes are compared, including those that a call does not write.
    template <class T>
    clx::part<T> add_output(std::size_t count) {
        return {add_array<T>(count, true), offset};
    }
    /// Adds two arrays: an input with `contents`, and an output to which it is copied before each run. Returns the
    /// output, for a call that works in place.
    template <class T>
    clx::part<T> add_in_place(const clx::buffer<T>& contents) {
        add_input(contents);
        clx::part<T> output = add_output<T>(contents.size());
        arrays.back().source_index = arrays.size() - 2;
        return output;
    }

    const clx::queue* queue;
    /// For preparing inputs. It is not the object that is timed.
    clx::algorithms* generator;
    std::size_t size;
    /// The task's parameter.
    std::size_t parameter;
    /// The index of each array's first element in its allocation.
    std::size_t offset;
    std::vector<array> arrays{};

private:
    template <class T>
    clx::buffer<T> add_array(std::size_t count, bool is_output) {
        auto buffer = clx::buffer<T>::create(queue->context().value(), offset + count).value();
        arrays.push_back({buffer.template as<cl_uchar>().value(), count, is_output, {}});
        return buffer;
    }
};

/// Makes clx's call, and waits for it. Returns the to_value() of its result, or 0.
using clx_job = std::function<std::uint64_t(clx::algorithms&, const clx::queue&)>;

/// Returns the job for `call(algorithms, queue)`, which returns the clx::result of an algorithm.
template <class Call>
clx_job make_clx_job(Call call) {
    return [call](clx::algorithms& algorithms, const clx::queue& queue) {
        const auto get_result = [&] { return call(algorithms, queue).value(); };
        const std::uint64_t value = invoke_for_value(get_result);
        // A call that returns a value has already waited.
        if constexpr (std::is_void_v<decltype(get_result())>) queue.finish().value();
        return value;
    };
}

struct task {
    std::string name;
    /// The key of the peers that do the same work.
    std::string peer_key;
    std::function<clx_job(problem&)> set_up;
    /// A value for `set_up` and the peers, such as a run length or a bin count.
    std::size_t parameter = 0;
    /// The base-2 logarithm of the size on a large GPU, for the rows "algorithm_NAME" of report.py. If it is 0, the
    /// task is only in the sweep.
    unsigned log2_large_size = 0;
};

inline std::vector<task>& get_tasks() {
    static std::vector<task> tasks;
    return tasks;
}

inline void add_task(task new_task) {
    get_tasks().push_back(std::move(new_task));
}

} // namespace bench
