// The translation unit that compiles the cache, the trace and the tuner. Linking clx::module adds it to a target. It
// keeps their containers out of the module's interface: GCC loads every specialization of a template that an importer
// uses, such as std::vector.
#if defined(CLX_SEPARATE_COMPILATION) && defined(CLX_SEPARATE_EXTRAS)
#include <clx/extras/detail/cache/cache.ipp>
#include <clx/extras/detail/trace/trace.ipp>
#include <clx/extras/detail/tune/tune.ipp>
#endif
