// OpenGL sharing, which no tested real driver has.
#include "context_fixture.hpp"

#include <clx/extras/gl.hpp>

namespace gl_test {

namespace gl = clx::gl;

int display = 0;

/// Creates a context that shares the simulated GL context of platform `platform_index`.
clx::result<clx::context> create_shared_context(std::size_t platform_index,
                                                clx::source_location location = clx::source_location::current()) {
    return gl::create_context(gl::window_system::egl, test::require_ok(clx::platforms()).at(platform_index).get(),
                              &display, location);
}

TEST_CASE("gl: create_context selects the current device") {
    const fake::fixture driver("gpu,gpu+gl,gpu+gl+two_devices");
    const clx::context context = test::require_ok(create_shared_context(2));
    CHECK(test::require_ok(context.devices()[0].info<CL_DEVICE_NAME>()) == "Fake GPU C1");
    const auto properties = test::require_ok(context.info<CL_CONTEXT_PROPERTIES>());
    REQUIRE(properties.size() == 7);
    CHECK(properties[4] == 0x2009);
    CHECK(properties[5] == reinterpret_cast<cl_context_properties>(&display));

    driver->fail_call("clGetGLContextInfoKHR", 1, CL_INVALID_OPERATION);
    CHECK(create_shared_context(2).has_value());
    test::expect_error(create_shared_context(0), -1000, {"cl_khr_gl_sharing"});
    test::expect_error(gl::create_context(gl::window_system::glx, nullptr, &display), CL_INVALID_VALUE);
}

TEST_CASE("gl: object sizes and invalid arguments") {
    const fake::fixture driver("gpu+gl");
    const clx::context context = test::require_ok(create_shared_context(0));
    CHECK(test::require_ok(gl::from_buffer<float>(context, 64)).size() == 16);
    CHECK((test::require_ok(gl::from_texture(context, fake::gl_texture_2d, 16, 1)).size() == clx::extent{8, 8}));
    CHECK((test::require_ok(gl::from_texture<clx::image3d>(context, fake::gl_texture_3d, 4)).size() ==
           clx::extent{4, 4, 4}));
    CHECK((test::require_ok(gl::from_renderbuffer(context, 5)).size() == clx::extent{5, 5}));

    test::expect_error(gl::from_buffer<float>(context, 0), CL_INVALID_GL_OBJECT,
                       {"clCreateFromGLBuffer", "no such object"});
    test::expect_error(gl::from_buffer<float>(context, 6), CL_INVALID_BUFFER_SIZE, {"6 bytes"});
    test::expect_error(gl::from_texture(context, fake::gl_texture_3d, 4), CL_INVALID_MEM_OBJECT);
    test::expect_error(gl::from_buffer<float>(clx::context(), 64), CL_INVALID_CONTEXT);

    const fake::context_fixture plain;
    const auto shared = test::require_ok(gl::from_buffer<float>(context, 64));
    test::expect_error(gl::from_buffer<float>(plain.context, 64), CL_INVALID_CONTEXT, {"create_context"});
    test::expect_error(gl::scope::acquire(plain.queue, plain.a), CL_INVALID_GL_OBJECT, {"clEnqueueAcquireGLObjects"});
    driver->reset();
    test::expect_error(gl::scope::acquire(plain.queue, shared), CL_INVALID_CONTEXT);
    test::expect_error(gl::scope::acquire(plain.queue, clx::image2d()), CL_INVALID_MEM_OBJECT);
    CHECK(driver->get_call_count("clEnqueueAcquireGLObjects") == 0);
}

TEST_CASE("gl: scope releases once and waits for the release") {
    const fake::fixture driver("gpu+gl");
    const clx::context context = test::require_ok(create_shared_context(0));
    for (const cl_command_queue_properties order : {0U, 1U * CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
        driver->reset();
        const clx::queue queue = test::require_ok(clx::queue::create(context, order));
        auto vertices = test::require_ok(gl::from_buffer<float>(context, 64));
        const auto texture = test::require_ok(gl::from_texture(context, fake::gl_texture_2d, 4));
        test::expect_error(texture.read<std::byte>(queue), CL_INVALID_OPERATION, {"scope::acquire"});
        clx::event event;
        gl::scope frame = test::require_ok(gl::scope::acquire(queue.signal(event), vertices, texture));
        CHECK(test::require_ok(event.info<CL_EVENT_COMMAND_TYPE>()) == CL_COMMAND_ACQUIRE_GL_OBJECTS);
        test::require_ok(vertices.fill(queue, 2.0F));
        test::require_ok(frame.release(queue.signal(event)));
        CHECK(test::require_ok(event.info<CL_EVENT_COMMAND_TYPE>()) == CL_COMMAND_RELEASE_GL_OBJECTS);
        CHECK(driver->get_in_flight_count() == 0);
        CHECK_FALSE(frame);
        test::expect_error(frame.release(queue), CL_INVALID_MEM_OBJECT);
        test::expect_error(vertices.fill(queue, 9.0F), CL_INVALID_OPERATION, {"scope::acquire"});

        frame = test::require_ok(gl::scope::acquire(queue, vertices));
        CHECK(test::require_ok(vertices.read(queue))[15] == 2.0F);
        test::require_ok(vertices.fill(queue, 3.0F));
        vertices = {};
        {
            const gl::scope moved = std::move(frame);
        }
        CHECK(driver->get_in_flight_count() == 0);
        CHECK(driver->get_call_count("clEnqueueReleaseGLObjects") == 2);
        CHECK(std::string(driver->get_faults()) == "");
    }
}

} // namespace gl_test
