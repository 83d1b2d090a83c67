// The module with every family's peers from the standard library.
#include "primitives_std.hpp"

#include "merges_std.hpp"
#include "segments_std.hpp"
#include "selections_std.hpp"
#include "sorts_std.hpp"

extern "C" [[gnu::visibility("default")]] const std::vector<bench::algorithm_peer>* clx_bench_get_std_peers() {
    return &bench::get_algorithm_peers();
}
