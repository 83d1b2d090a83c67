// Writes the algorithms' portable programs into the directory `portable`, for ./dev check spills. It calls each
// algorithm on the fake driver's GPU, and the linker redirects clBuildProgram to capture the source.
#include <clx/clx.hpp>
#include <clx/extras/algorithms.hpp>

#include <array>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

namespace {

/// A sort of `small_size` elements has another program than one of `size`.
constexpr std::size_t size = 100000;
constexpr std::size_t small_size = 100;
std::string last_source;

struct particle {
    cl_float4 position, velocity;
    float mass;
    cl_int alive;
};
CLX_STRUCT(particle, position, velocity, mass, alive)

/// A 4 by 4 matrix.
struct matrix {
    cl_float4 row[4];
};
CLX_STRUCT(matrix, row)

struct program_writer {
    clx::context context = clx::context::create().value();
    clx::queue queue = clx::queue::create(context).value();
    clx::algorithms algorithms = clx::algorithms::create(context).value();
    clx::buffer<cl_ulong> count = create_buffer<cl_ulong>();

    template <class T>
    [[nodiscard]] clx::buffer<T> create_buffer() const {
        return clx::buffer<T>::create(context, size).value();
    }

    /// Writes the source that `call` built to `name`.cl. Writes nothing if the call reused an earlier program.
    static void save(const std::string& name, const clx::result<void>& call) {
        call.value();
        if (!last_source.empty()) std::ofstream("portable/" + name + ".cl") << std::exchange(last_source, {});
    }

    template <class T>
    void save_scalar_programs(const std::string& type) {
        const auto in = create_buffer<T>();
        const auto out = create_buffer<T>();
        save("dot-" + type, algorithms.dot(queue, in, in, out));
        save("argmin-" + type, algorithms.argmin(queue, in, count));
        save("sum-" + type, algorithms.sum(queue, in, out));
        save("count_if-" + type, algorithms.count_if(queue, in, count, "x > 1"));
        save("lower_bound-" + type, algorithms.lower_bound(queue, in, out, count));
        save("sort-" + type, algorithms.sort(queue, in));
        save("small_sort-" + type, algorithms.sort(queue, clx::part(in, 0, small_size)));
        save("nth_element-" + type, algorithms.nth_element(queue, in, 1, out));
        save_element_programs<T>(type, "a + b", "x > 1", "a < b");
    }

    template <class T>
    void save_element_programs(const std::string& type, const char* operation, const char* predicate,
                               const char* comparator) {
        const auto in = create_buffer<T>();
        const auto out = create_buffer<T>();
        const auto keys = create_buffer<cl_uint>();
        const auto keys_out = create_buffer<cl_uint>();
        save("transform-" + type, algorithms.transform(queue, in, in, out, "i % 3 ? x : y"));
        save("reduce-" + type, algorithms.reduce(queue, in, out, T{}, operation));
        save("scan-" + type, algorithms.inclusive_scan(queue, in, out, T{}, operation));
        save("scan_by_key-" + type, algorithms.inclusive_scan_by_key(queue, keys, in, out, T{}, operation));
        save("reduce_by_key-" + type, algorithms.reduce_by_key(queue, keys, in, keys_out, out, count, operation));
        save("segmented_reduce-" + type, algorithms.segmented_reduce(queue, keys, in, out, T{}, operation));
        save("segmented_sort-" + type, algorithms.segmented_sort(queue, keys, in));
        const clx::part none(in, 0, 0);
        save("merge-" + type, algorithms.merge(queue, in, none, out));
        save("set_union-" + type, algorithms.set_union(queue, in, none, out, count));
        save("merge_sort-" + type, algorithms.sort(queue, in, clx::compare(comparator)));
        save("copy_if-" + type, algorithms.copy_if(queue, in, out, count, predicate));
        save("partition-" + type, algorithms.partition(queue, in, out, count, predicate));
        save("unique-" + type, algorithms.unique(queue, in, out, count));
    }

    template <class Key, class Value>
    void save_pair_programs(const std::string& types) {
        const auto keys = create_buffer<Key>();
        const auto values = create_buffer<Value>();
        save("sort_by_key-" + types, algorithms.sort_by_key(queue, keys, values));
        save("small_sort_by_key-" + types,
             algorithms.sort_by_key(queue, clx::part(keys, 0, small_size), clx::part(values, 0, small_size)));
        save("merge_sort_by_key-" + types, algorithms.sort_by_key(queue, keys, values, clx::compare("a < b")));
        save("merge_by_key-" + types,
             algorithms.merge_by_key(queue, keys, clx::part(keys, 0, 0), values, clx::part(values, 0, 0),
                                     create_buffer<Key>(), create_buffer<Value>()));
        save("segmented_sort_by_key-" + types,
             algorithms.segmented_sort_by_key(queue, create_buffer<cl_uint>(), keys, values));
    }

    /// The fake driver runs no kernel, so the totals are arbitrary and may not fit.
    template <class T>
    void save_exact_sums(const std::string& type) {
        const auto in = create_buffer<T>();
        static_cast<void>(algorithms.sum(queue, in));
        save("sum-exact-" + type, {});
        static_cast<void>(algorithms.dot(queue, in, in));
        save("dot-exact-" + type, {});
    }

    void save_all_programs() {
        // A segmented call builds the check of its offsets last, unless it has that program already.
        save("check_offsets-uint",
             algorithms.segmented_reduce(queue, create_buffer<cl_uint>(), create_buffer<cl_uint>(), count));
        save_scalar_programs<cl_uchar>("uchar");
        save_scalar_programs<cl_short>("short");
        save_scalar_programs<cl_float>("float");
        save_scalar_programs<cl_double>("double");
        save_element_programs<cl_float4>("float4", "a + b", "x.w > 1", "a.w < b.w");
        save_element_programs<particle>("struct48", "a.mass < b.mass ? b : a", "x.alive", "a.mass < b.mass");
        save_element_programs<matrix>(
            "struct64",
            "(matrix){{a.row[0] * b.row[0], a.row[1] * b.row[1], a.row[2] * b.row[2], a.row[3] * b.row[3]}}",
            "x.row[0].x > 1", "a.row[0].x < b.row[0].x");
        save_pair_programs<cl_uchar, cl_uchar>("uchar-uchar");
        save_pair_programs<cl_uint, cl_uint>("uint-uint");
        save_pair_programs<cl_float, cl_ulong>("float-ulong");
        save_pair_programs<cl_double, cl_uint>("double-uint");
        save_pair_programs<cl_ulong, cl_uint>("ulong-uint");
        save_pair_programs<cl_ulong, particle>("ulong-struct48");
        save_pair_programs<cl_uint, std::array<cl_uint, 50>>("uint-struct200");

        const auto bytes = create_buffer<cl_uchar>();
        const auto words = create_buffer<cl_uint>();
        const auto bins = create_buffer<cl_uint>();
        const auto floats = create_buffer<cl_float>();
        const auto product = clx::computed<float>(size, "a[i] * b[i]", clx::arg("a", floats), clx::arg("b", floats));
        const auto totals = create_buffer<cl_float>();
        save("sort-uint", algorithms.sort(queue, words));
        const auto particles = create_buffer<particle>();
        save("sort-struct48", algorithms.sort(queue, particles));
        save("nth_element-struct48", algorithms.nth_element(queue, particles, 1, create_buffer<particle>()));
        save_exact_sums<cl_uchar>("uchar");
        save_exact_sums<cl_int>("int");
        save_exact_sums<cl_long>("long");
        save("sum-uchar-ulong", algorithms.sum(queue, bytes, count));
        save("sum-computed", algorithms.sum(queue, product, totals));
        save("scan-uchar-uint", algorithms.exclusive_scan(queue, bytes, words));
        save("find_if-uchar", algorithms.find_if(queue, bytes, count, "x > 1"));
        save("histogram-uchar", algorithms.histogram(queue, bytes, count));
        save("histogram-uint", algorithms.histogram(queue, words, bins));
        save("for_each", algorithms.for_each(queue, size, "out[i] = i", clx::arg("out", words)));
    }
};

} // namespace

extern "C" decltype(clBuildProgram) __real_clBuildProgram;

extern "C" cl_int __wrap_clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                                        const char* options, void (*notify)(cl_program, void*), void* data) {
    last_source = clx::program::retain(program).value().info<CL_PROGRAM_SOURCE>().value();
    return __real_clBuildProgram(program, count, devices, options, notify, data);
}

int main() {
    std::filesystem::remove_all("portable");
    std::filesystem::create_directory("portable");
    program_writer().save_all_programs();
}
