// A layer session that belongs to one test, and whose output the test can read.
#pragma once

#include <clx/extras/detail/layer/session.hpp>

#include <doctest/doctest.h>

#include <cstdio>
#include <string>
#include <utility>

namespace test {

/// Replaces the process's session during its lifetime. Create it before the queues and buffers that it is to track.
class scoped_session {
public:
    explicit scoped_session(std::string_view ignore = {}, std::string_view trace = {}, std::string_view check = "1")
        : session_({std::string(check), std::string(ignore), std::string(trace), false, {}, file_.get()}),
          outer_(clx::detail::layer::current_session.exchange(&session_)) {}
    scoped_session(const scoped_session&) = delete;
    scoped_session& operator=(const scoped_session&) = delete;
    ~scoped_session() { clx::detail::layer::current_session = outer_; }

    /// What the check has printed since the last call.
    std::string read_output() {
        std::string output(static_cast<std::size_t>(std::ftell(file_.get())), '\0');
        REQUIRE(std::fseek(file_.get(), 0, SEEK_SET) == 0);
        output.resize(std::fread(output.data(), 1, output.size(), file_.get()));
        REQUIRE(std::fseek(file_.get(), 0, SEEK_SET) == 0);
        return output;
    }

    /// The same, after it has printed its summary.
    std::string finish_and_read_output() {
        session_.finish();
        return read_output();
    }

private:
    struct closer {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    std::unique_ptr<std::FILE, closer> file_{std::tmpfile()};
    clx::detail::layer::session session_;
    clx::detail::layer::session* outer_;
};

} // namespace test
