#include "saved_program.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    const std::string failure_message = fuzz_saved_program::check(bytes);
    if (failure_message.empty()) return 0;
    std::fprintf(stderr, "%s\n", failure_message.c_str());
    std::abort();
}
