// Finds no platform, since the library to load does not exist, and compares Meson's version of clx with the headers'.
#include <clx/platform.hpp>

#include <string>

#ifndef PACKAGE_VERSION
#define PACKAGE_VERSION ""
#endif

int main() {
    const std::string version = std::to_string(CLX_VERSION_MAJOR) + '.' + std::to_string(CLX_VERSION_MINOR) + '.' +
                                std::to_string(CLX_VERSION_PATCH);
    const std::string package_version(PACKAGE_VERSION);
    return clx::platforms().value().empty() && version == package_version ? 0 : 1;
}
