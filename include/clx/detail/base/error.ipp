// The definitions for <clx/error.hpp>, which includes this file at its end.
// Also defines <clx/detail/base/status.hpp>.
#pragma once

#include <cstdio>
#include <cstdlib>

CLX_DETAIL_BEGIN
namespace detail {

CLX_DETAIL_COLD_ENTRY cl_int get_error_code(status value) noexcept {
    if (const failure_record* const record = get_failure_record(value)) return record->code;
    return value == status::ok ? CL_SUCCESS : static_cast<cl_int>((static_cast<std::intptr_t>(value) - 1) / 2);
}

CLX_DETAIL_COLD_ENTRY const char* get_message(status value) noexcept {
    if (const failure_record* const record = get_failure_record(value))
        return reinterpret_cast<const char*>(record + 1);
    return get_error_name(get_error_code(value));
}

CLX_DETAIL_COLD_ENTRY const char* get_explanation(status value) noexcept {
    const failure_record* const record = get_failure_record(value);
    return record != nullptr ? get_message(value) + record->explanation_start : "";
}

CLX_DETAIL_ENTRY bool discard(status value) noexcept {
    ::operator delete(get_failure_record(value));
    return value == status::ok;
}

CLX_DETAIL_COLD_ENTRY status make_failure(cl_int code, std::string_view explanation,
                                          source_location location) noexcept {
    const char* file = location.file_name();
    for (const char* cursor = file; *cursor != '\0'; ++cursor)
        if (*cursor == '/' || *cursor == '\\') file = cursor + 1;
    string_builder block;
    block.extend(sizeof(failure_record));
    block.print("%s (%d) at %s:%u: ", get_error_name(code), code, file, static_cast<unsigned>(location.line()));
    const auto start = static_cast<unsigned>(block.size() - sizeof(failure_record));
    block.append(explanation);
    if (block.failed()) return static_cast<status>((static_cast<std::uintptr_t>(code) * 2) + 1);
    return static_cast<status>(
        reinterpret_cast<std::intptr_t>(::new (block.detach()) failure_record{location, code, start}));
}

CLX_DETAIL_COLD_ENTRY status copy_status(status value) noexcept {
    const failure_record* const record = get_failure_record(value);
    if (record == nullptr) return value;
    if (record->is_out_of_memory) return make_out_of_memory_error(record->location);
    return make_failure(record->code, get_explanation(value), record->location);
}

CLX_DETAIL_COLD_ENTRY status fail(cl_int code, source_location location, const char* format, ...) noexcept {
    string_builder explanation;
    std::va_list arguments;
    va_start(arguments, format);
    explanation.vprint(format, arguments);
    va_end(arguments);
    return make_failure(code, explanation.view(), location);
}

CLX_DETAIL_COLD_ENTRY status make_out_of_memory_error(source_location location) noexcept {
    const status value = make_failure(CL_OUT_OF_HOST_MEMORY, "the host is out of memory", location);
    if (failure_record* const record = get_failure_record(value)) record->is_out_of_memory = true;
    return value;
}

CLX_DETAIL_COLD_ENTRY bool is_out_of_memory(status value) noexcept {
    // A failure has no record only if the record's allocation failed.
    const failure_record* const record = get_failure_record(value);
    return record != nullptr ? record->is_out_of_memory : value != status::ok;
}

CLX_DETAIL_COLD_ENTRY status discard_unless_out_of_memory(status value) noexcept {
    if (is_out_of_memory(value)) return value;
    discard(value);
    return {};
}

} // namespace detail

CLX_DETAIL_COLD_ENTRY void error::raise() const {
#if CLX_DETAIL_EXCEPTIONS
    throw exception(*this);
#else
    std::fprintf(stderr, "%s\n", detail::get_message(status_));
    std::abort();
#endif
}

CLX_DETAIL_COLD_ENTRY void error::raise_missing_error(source_location location) {
    error(CL_INVALID_OPERATION, "error() was called on a result that holds a value; test it first", location).raise();
}

CLX_DETAIL_END
