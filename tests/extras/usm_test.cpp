#include "device.hpp"
#include "support.hpp"

#include <clx/extras/usm.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace usm_test {

using clx::usm_kind;
using int_usm = clx::usm<int>;

constexpr std::array kinds{usm_kind::host, usm_kind::device, usm_kind::shared};

bool has_usm() {
    return test::get_device().has_extension("cl_intel_unified_shared_memory");
}

TEST_CASE("usm: error names the missing extension") {
    test::expect_error(int_usm::create(clx::context(), 4, usm_kind::host), CL_INVALID_CONTEXT);
    SKIP_UNLESS(!has_usm(), "the device has USM");
    test::expect_error(int_usm::create(test::get_context(), 4, usm_kind::shared), CL_INVALID_OPERATION,
                       {"cl_intel_unified_shared_memory", "clx::svm"});
}

TEST_CASE("usm: over-aligned element type") {
    SKIP_UNLESS(has_usm(), "the device lacks cl_intel_unified_shared_memory");
    struct alignas(1024) overaligned {
        int value;
    };
    const auto is_aligned = [](const overaligned* address) {
        return reinterpret_cast<std::uintptr_t>(address) % alignof(overaligned) == 0;
    };
    const clx::queue queue = test::create_queue();
    std::vector<clx::usm<overaligned>> allocations; // so that each has a different address
    for (int round = 0; round < 8; ++round) {
        for (const usm_kind kind : kinds) {
            const auto& memory =
                allocations.emplace_back(test::require_ok(clx::usm<overaligned>::create(test::get_context(), 3, kind)));
            CHECK(is_aligned(memory.get()));
            test::require_ok(memory.fill(queue, overaligned{round}));
            const auto mapped = test::require_ok(memory.map(queue));
            CHECK(is_aligned(mapped.data()));
            CHECK(mapped[2].value == round);
        }
    }
}

TEST_CASE("usm: transfer commands for each kind") {
    SKIP_UNLESS(has_usm(), "the device lacks cl_intel_unified_shared_memory");
    const clx::queue queue = test::create_queue();
    for (const usm_kind kind : kinds) {
        INFO(static_cast<int>(kind));
        const int_usm a = test::require_ok(int_usm::create(test::get_context(), 6, kind));
        const int_usm b =
            test::require_ok(int_usm::create(test::get_context(), test::get_device(), 6, usm_kind::device));
        test::require_ok(a.write(queue, test::iota(6, 1)));
        test::require_ok(a.fill(queue, 9, 1, 2));
        test::require_ok(a.migrate(queue));
        test::require_ok(a.migrate(queue, CL_MIGRATE_MEM_OBJECT_HOST));
        test::require_ok(a.copy_to(queue, b));
        CHECK(test::require_ok(test::require_ok(b.read_async(queue)).get()) == std::vector{1, 9, 9, 4, 5, 6});
        if (kind != usm_kind::device) CHECK(a.get()[3] == 4);

        const int_usm tail = test::require_ok(a.slice(3));
        for (int& value : test::require_ok(tail.map(queue, CL_MAP_READ | CL_MAP_WRITE, 1))) value *= 10;
        clx::mapping<int> first = test::require_ok(a.map(queue, CL_MAP_WRITE_INVALIDATE_REGION, 0, 1));
        first[0] = 7;
        test::require_ok(first.unmap(queue));
        CHECK(test::require_ok(a.map(queue, CL_MAP_READ))[5] == 60);
        CHECK(test::require_ok(a.read(queue)) == std::vector{7, 9, 9, 4, 50, 60});
        CHECK(test::require_ok(tail.read_one(queue, 1)) == 50);

        using triple = std::array<short, 3>;
        const auto triples = test::require_ok(clx::usm<triple>::create(test::get_context(), 5, kind));
        test::require_ok(triples.fill(queue, {1, 2, 3}));
        CHECK(test::require_ok(triples.read(queue)) == std::vector<triple>(5, {1, 2, 3}));
        CHECK(test::require_ok(test::require_ok(int_usm::create(test::get_context(), 0, kind)).read(queue)).empty());
        test::expect_error(a.fill(queue, 0, 5, 2), CL_INVALID_VALUE, {"USM"});
    }
    test::expect_error(int_usm::create(test::get_context(), clx::rest / 2, usm_kind::host), CL_INVALID_BUFFER_SIZE);
    test::expect_error(int_usm().read(queue), CL_INVALID_MEM_OBJECT, {"USM"});
}

TEST_CASE("usm: argument check and lifetime") {
    SKIP_UNLESS(has_usm(), "the device lacks cl_intel_unified_shared_memory");
    const clx::queue queue = test::create_queue();
    clx::kernel twice =
        test::create_kernel("kernel void twice(global const int* in, global int* out) { out[get_global_id(0)] "
                            "= 2 * in[get_global_id(0)]; }",
                            "twice");
    const auto out = test::create_buffer(std::vector<int>(3));
    for (const usm_kind kind : kinds) {
        const int first = 10 * static_cast<int>(kind);
        clx::event completion_event;
        {
            const int_usm in = test::require_ok(int_usm::create(test::get_context(), 4, kind));
            test::require_ok(in.write(queue, test::iota(4, first)));
            test::require_ok(twice.launch(queue.signal(completion_event), 3, test::require_ok(in.slice(1)), out));
        }
        CHECK(test::require_ok(completion_event.info<CL_EVENT_COMMAND_EXECUTION_STATUS>()) == CL_COMPLETE);
        CHECK(test::require_ok(out.read(queue)) == std::vector{2 * first + 2, 2 * first + 4, 2 * first + 6});
    }
    const auto floats = test::require_ok(clx::usm<float>::create(test::get_context(), 3, usm_kind::device));
    test::expect_error(twice.launch(queue, 3, floats, out), CL_INVALID_ARG_VALUE, {"usm<float>", "int*"});
    test::expect_error(twice.launch(queue, 3, int_usm(), out), CL_INVALID_MEM_OBJECT, {"usm<int>", "empty"});

    auto typed = test::require_ok(clx::typed_kernel<void(const int*, void*)>::create(std::move(twice)));
    const int_usm in_out = test::require_ok(int_usm::create(test::get_context(), 2, usm_kind::device));
    test::require_ok(in_out.fill(queue, 21));
    test::require_ok(typed.launch(queue, 1, in_out, test::require_ok(in_out.slice(1))));
    CHECK(test::require_ok(in_out.read(queue)) == std::vector{21, 42});
}

} // namespace usm_test
