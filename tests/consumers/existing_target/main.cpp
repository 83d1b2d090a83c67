#include <clx/platform.hpp>

#include <marker.hpp>

int main() {
    return clx::platforms().value().empty() ? 1 : 0;
}
