// Every family's peers from Boost.Compute.
#include "primitives_boost.hpp"

#include "merges_boost.hpp"
#include "selections_boost.hpp"
#include "sorts_boost.hpp"
