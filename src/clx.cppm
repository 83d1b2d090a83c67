// The module clx: the core and every extra but debug.hpp. Its entities belong to the global module, so a file may both
// include the headers and import it. It has no object code: the .cpp files beside it have the definitions.
//
// The test "the module exports every public name" prints any line that is missing here. Exporting the headers whole
// would need no list, but then an importer takes a sixth longer to compile with GCC, and a third longer with Clang.
module;

#include <clx/clx.hpp>
#include <clx/extras/algorithms.hpp>
#include <clx/extras/cache.hpp>
#include <clx/extras/command_buffer.hpp>
#include <clx/extras/gl.hpp>
#include <clx/extras/io.hpp>
#include <clx/extras/pinned.hpp>
#include <clx/extras/pool.hpp>
#include <clx/extras/stager.hpp>
#include <clx/extras/trace.hpp>
#include <clx/extras/tune.hpp>
#include <clx/extras/tune_types.hpp>
#include <clx/extras/usm.hpp>

export module clx;

export namespace clx {
using clx::algorithms;
using clx::already_set;
using clx::already_set_t;
using clx::arg;
using clx::ascending;
using clx::barrier;
using clx::borrowed_span;
using clx::buffer;
using clx::check_layout;
using clx::command_buffer;
using clx::compare;
using clx::computed;
using clx::context;
using clx::default_device;
using clx::descending;
using clx::device;
using clx::device_queue;
using clx::devices;
using clx::element;
using clx::enqueue;
using clx::error;
using clx::error_category;
using clx::error_name;
using clx::event;
using clx::event_range;
using clx::exception;
using clx::extent;
using clx::file_path;
using clx::filter_algorithms;
using clx::find_device;
using clx::half;
using clx::handle;
using clx::image;
using clx::image1d;
using clx::image1d_array;
using clx::image1d_buffer;
using clx::image2d;
using clx::image2d_array;
using clx::image3d;
using clx::image_mapping;
using clx::info_type;
using clx::info_value;
using clx::kernel;
using clx::kernel_argument;
using clx::kernel_parameter;
using clx::list_view;
using clx::local;
using clx::mapping;
using clx::marker;
using clx::member;
using clx::memory_object;
using clx::merge_algorithms;
using clx::mutable_pixel_range;
using clx::ndrange;
using clx::object_list;
using clx::operator<<;
using clx::ordering;
using clx::origin;
using clx::parameter_info;
using clx::part;
using clx::path_list;
using clx::pending;
using clx::pinned;
using clx::pipe;
using clx::pixel_range;
using clx::platform;
using clx::platforms;
using clx::pool;
using clx::pooled;
using clx::program;
using clx::program_cache;
using clx::queryable;
using clx::queue;
using clx::rect_layout;
using clx::reduction_algorithms;
using clx::region;
using clx::rest;
using clx::result;
using clx::sampler;
using clx::saved_program_version;
using clx::scan_algorithms;
using clx::segment_algorithms;
using clx::size_value;
using clx::sort_algorithms;
using clx::sort_order;
using clx::source;
using clx::source_location;
using clx::specialization;
using clx::stager;
using clx::stager_options;
using clx::submission;
using clx::svm;
using clx::timestamps;
using clx::trace;
using clx::transfers;
using clx::transform_algorithms;
using clx::tune;
using clx::tune_launcher;
using clx::tune_options;
using clx::tune_trial;
using clx::tune_variant;
using clx::tuning;
using clx::typed_kernel;
using clx::usm;
using clx::usm_kind;
using clx::version;
} // namespace clx

export namespace clx::errc {
using clx::errc::check_failed;
using clx::errc::file_error;
using clx::errc::invalid_saved_program;
using clx::errc::invalid_source;
using clx::errc::layout_mismatch;
using clx::errc::missing_function;
} // namespace clx::errc

export namespace clx::gl {
using clx::gl::create_context;
using clx::gl::from_buffer;
using clx::gl::from_renderbuffer;
using clx::gl::from_texture;
using clx::gl::scope;
using clx::gl::window_system;
} // namespace clx::gl

export {
    using ::operator<<;
}

// GCC looks this name up in the importer when it instantiates std::make_shared for one of clx's templates.
export namespace std {
using std::type_info;
} // namespace std
