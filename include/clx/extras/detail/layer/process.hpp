// The operating system functions that the layer uses.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/os.hpp>

#include <cerrno>
#include <cstdio>

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

CLX_DETAIL_BEGIN
namespace detail::os {

#ifdef _WIN32
inline unsigned long get_process_id() noexcept {
    return GetCurrentProcessId();
}

inline void call_in_forked_child(void (* /*function*/)()) noexcept {}

inline int open_exclusively(const char* path, std::FILE*& file) noexcept {
    constexpr int deny_writers = 0x20;
    constexpr unsigned long sharing_violation = 32;
    array<wchar_t> wide;
    if (const int error_number = widen(path, wide)) return error_number;
    file = ::_wfsopen(wide.data(), L"wbN", deny_writers);
    if (file != nullptr) return 0;
    return _doserrno == sharing_violation ? EWOULDBLOCK : errno;
}

inline bool truncate_at_position(std::FILE* file) noexcept {
    return ::_chsize_s(::_fileno(file), ::_ftelli64(file)) == 0;
}
#else
inline unsigned long get_process_id() noexcept {
    return static_cast<unsigned long>(::getpid());
}

inline void call_in_forked_child(void (*function)()) noexcept {
    ::pthread_atfork(nullptr, nullptr, function);
}

/// Empties a file and opens it for writing. Returns 0 or an errno value. While another process has the file open in
/// this way, that is EWOULDBLOCK, and the file is left as it is.
inline int open_exclusively(const char* path, std::FILE*& file) noexcept {
    const int descriptor = ::open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) return errno;
    struct stat file_status{};
    const bool is_regular = ::fstat(descriptor, &file_status) == 0 && S_ISREG(file_status.st_mode);
    const bool is_locked = is_regular && ::flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    file = !is_locked && (!is_regular || ::ftruncate(descriptor, 0) == 0) ? ::fdopen(descriptor, "wb") : nullptr;
    if (file != nullptr) return 0;
    const int error_number = errno;
    ::close(descriptor);
    return error_number;
}

/// Truncates `file` at its current position.
inline bool truncate_at_position(std::FILE* file) noexcept {
    return ::ftruncate(::fileno(file), ::ftello(file)) == 0;
}
#endif

} // namespace detail::os
CLX_DETAIL_END
