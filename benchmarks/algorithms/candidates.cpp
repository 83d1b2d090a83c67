#include "candidates.hpp"

#include <clx/extras/detail/algorithms/workspace.hpp>

#include <algorithm>
#include <stdexcept>

#ifdef STD_PEERS_MODULE
#include <dlfcn.h>
#endif

namespace bench {
namespace {

constexpr cl_uchar poison_byte = 7;

// random() is the last step of SplitMix64.
constexpr const char* generator_source = R"(
ulong random(ulong i) {
    ulong x = (i + 1) * 0x9E3779B97F4A7C15UL;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9UL;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EBUL;
    return x ^ (x >> 31);
}
ulong run_index(ulong i, ulong mean_length) {
    const ulong pair = i / (2 * mean_length);
    return 2 * pair + (i % (2 * mean_length) > random(pair) % (2 * mean_length - 1));
})";

/// Returns the standard library's peers. Their module is loaded after the drivers, since Intel's runtime does not load
/// if an older TBB than its own is loaded.
const std::vector<algorithm_peer>& load_std_peers() {
#ifdef STD_PEERS_MODULE
    static void* const module = ::dlopen(STD_PEERS_MODULE, RTLD_NOW);
    if (module == nullptr) throw std::runtime_error("cannot load " STD_PEERS_MODULE);
    return *reinterpret_cast<const std::vector<algorithm_peer>* (*)()>(::dlsym(module, "clx_bench_get_std_peers"))();
#else
    return get_algorithm_peers();
#endif
}

/// Returns the peer with its own memory that implements `key`: one on `device` if possible, else one on the host.
const algorithm_peer& find_reference(const std::string& key, const clx::device& device) {
    for (const algorithm_peer& peer : get_algorithm_peers())
        if (peer.key == key && peer.memory != nullptr && peer.memory->get_device_name != nullptr &&
            peer.memory->get_device_name() == device.info<CL_DEVICE_NAME>().value())
            return peer;
    for (const algorithm_peer& peer : load_std_peers())
        if (peer.key == key && peer.memory != nullptr && peer.memory->get_device_name == nullptr) return peer;
    throw std::runtime_error("no reference implementation has the key " + key);
}

/// Calls `function(byte_offset, chunk)` for each chunk of `array`, after reading it. A small staging buffer is much
/// faster than a host copy of a whole array, whose pages would first be faulted in.
template <class Function>
void for_each_chunk(const clx::queue& queue, const problem::array& array, Function function) {
    std::vector<cl_uchar> staging(std::min(array.bytes.size(), std::size_t{4} << 20U));
    for (std::size_t byte_offset = 0; byte_offset < array.bytes.size(); byte_offset += staging.size()) {
        const auto chunk = std::span(staging).first(std::min(staging.size(), array.bytes.size() - byte_offset));
        array.bytes.read(queue, chunk, byte_offset).value();
        function(byte_offset, chunk);
    }
}

} // namespace

algorithm_objects::algorithm_objects(const clx::queue& target)
    : queue(&target), generator(clx::algorithms::create(target.context().value()).value()),
      timed(clx::algorithms::create(target.context().value()).value()) {
    using access = clx::detail::access<clx::algorithms>;
    using clx::detail::algorithm::path;
    generator.add_source(generator_source).value();
    if (access::get_workspace(timed).programs.table.kernels != path::nvidia) return;
    portable = clx::algorithms::create(target.context().value()).value();
    access::get_workspace(portable).programs.table = clx::detail::algorithm::get_default_tuning(path::portable);
}

candidate_set::candidate_set(const task& selected_task, algorithm_objects& objects, std::size_t size,
                             std::size_t offset)
    : task_(&selected_task), problem_{objects.queue, &objects.generator, size, selected_task.parameter, offset},
      clx_job_(selected_task.set_up(problem_)), opencl_operands_(make_operands()),
      reference_operands_(opencl_operands_) {
    set_up_reference(find_reference(selected_task.peer_key, problem_.queue->device()));
}

algorithm_candidate candidate_set::make_clx_candidate(const std::string& name, clx::algorithms& algorithms) const {
    return make_opencl_candidate(name, [this, &algorithms] { return clx_job_(algorithms, *problem_.queue); });
}

void candidate_set::add_clx(const std::string& name, clx::algorithms& algorithms) {
    add_verified(make_clx_candidate(name, algorithms));
}

void candidate_set::add_opencl_peers() {
    for (const algorithm_peer& peer : get_algorithm_peers()) {
        if (peer.key != task_->peer_key || peer.memory != nullptr) continue;
        if (const algorithm_job job = peer.make_job(opencl_operands_))
            add_verified(make_opencl_candidate(peer.library, [this, job] {
                const std::uint64_t value = job();
                problem_.queue->finish().value();
                return value;
            }));
    }
}

operands candidate_set::make_operands() const {
    operands data{problem_.size, problem_.parameter, problem_.offset, {}, problem_.queue->get()};
    for (const problem::array& array : problem_.arrays) data.arrays.push_back({array.bytes.get(), array.count});
    return data;
}

void candidate_set::set_up_reference(const algorithm_peer& peer) {
    reference_memory_ = peer.memory;
    for (const problem::array& array : problem_.arrays) {
        void* const memory = reference_arrays_.emplace_back(peer.memory->allocate(array.bytes.size())).get();
        reference_operands_.arrays[reference_arrays_.size() - 1].memory = memory;
        if (array.is_output)
            peer.memory->fill(memory, poison_byte, array.bytes.size());
        else
            for_each_chunk(*problem_.queue, array, [&](std::size_t byte_offset, std::span<cl_uchar> chunk) {
                peer.memory->copy(static_cast<cl_uchar*>(memory) + byte_offset, chunk.data(), chunk.size());
            });
    }
    const auto restore = [this] {
        for (std::size_t i = 0; i < problem_.arrays.size(); ++i)
            if (const auto source_index = problem_.arrays[i].source_index)
                reference_memory_->copy(reference_arrays_[i].get(), reference_arrays_[*source_index].get(),
                                        problem_.arrays[i].bytes.size());
    };
    const algorithm_job job = peer.make_job(reference_operands_);
    restore();
    expected_value_ = job();
    if (peer.normalize_outputs) peer.normalize_outputs(reference_operands_, expected_value_);
    const bool is_cpu = (problem_.queue->device().info<CL_DEVICE_TYPE>().value() & CL_DEVICE_TYPE_CPU) != 0;
    if (!peer.library.empty() && (is_cpu || peer.memory->get_device_name != nullptr))
        candidates_.push_back({peer.library, restore, job});
}

algorithm_candidate candidate_set::make_opencl_candidate(const std::string& name, const algorithm_job& job) const {
    const clx::queue& queue = *problem_.queue;
    const auto restore = [this, &queue] {
        for (const problem::array& array : problem_.arrays)
            if (array.source_index) problem_.arrays[*array.source_index].bytes.copy_to(queue, array.bytes).value();
        queue.finish().value();
    };
    return {name, restore, job};
}

void candidate_set::add_verified(const algorithm_candidate& candidate) {
    const clx::queue& queue = *problem_.queue;
    const std::string& name = candidate.name;
    for (const problem::array& array : problem_.arrays)
        if (array.is_output) array.bytes.fill(queue, poison_byte).value();
    candidate.restore();
    if (const std::uint64_t value = candidate.job(); value != expected_value_)
        throw std::runtime_error(name + " returned " + std::to_string(value) + ", expected " +
                                 std::to_string(expected_value_));
    std::vector<cl_uchar> expected;
    for (std::size_t i = 0; i < problem_.arrays.size(); ++i) {
        if (!problem_.arrays[i].is_output) continue;
        for_each_chunk(queue, problem_.arrays[i], [&](std::size_t byte_offset, std::span<cl_uchar> actual) {
            expected.resize(actual.size());
            reference_memory_->copy(expected.data(), static_cast<cl_uchar*>(reference_arrays_[i].get()) + byte_offset,
                                    expected.size());
            if (std::memcmp(expected.data(), actual.data(), actual.size()) == 0) return;
            const auto index = static_cast<std::size_t>(std::ranges::mismatch(actual, expected).in1 - actual.begin());
            throw std::runtime_error(name + " differs from the reference at byte " +
                                     std::to_string(byte_offset + index) + " of array " + std::to_string(i));
        });
    }
    candidates_.push_back(candidate);
}

} // namespace bench
