// The translation unit that compiles the algorithms. Linking clx::compiled adds it to a target. It is separate from
// clx.cpp so that they compile in parallel, and so that a program links it from a static library only if it needs it.
#if defined(CLX_SEPARATE_COMPILATION) && defined(CLX_SEPARATE_ALGORITHMS)
#include <clx/extras/detail/algorithms/algorithms.ipp>
#endif
