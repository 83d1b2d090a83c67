/// \file
/// Compiled kernel code.
#pragma once

#include <clx/config.hpp>
#include <clx/context.hpp>
#include <clx/detail/program/program_state.hpp>
#include <clx/file_path.hpp>
#include <clx/handle.hpp>
#include <clx/source.hpp>
#include <clx/views.hpp>

#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

CLX_DETAIL_BEGIN

/// The version of the file format that program::save writes. program::load reads this and every earlier one.
inline constexpr unsigned saved_program_version = 3;

/// The value of one SPIR-V specialization constant: `{id, value}`.
class specialization {
public:
    /// Sets the constant `id` to `value`, which must have the constant's size.
    template <class T>
        requires(std::is_arithmetic_v<T> && sizeof(T) <= sizeof(cl_ulong))
    specialization(cl_uint id, T value) noexcept : id_(id), size_(sizeof(T)) {
        std::memcpy(&bits_, &value, sizeof(T));
    }

private:
    friend class program;
    cl_uint id_;
    std::size_t size_;
    cl_ulong bits_ = 0;
};

/// Code for all of a context's devices, from which kernels are created.
class program : public handle<program, cl_program, detail::program_metadata>,
                public queryable<program, detail::query_kind::program> {
public:
    /// An empty program.
    CLX_DETAIL_HOT program() noexcept = default;
    CLX_DETAIL_MOVE_ONLY(program, share())

    /// Compiles and links the OpenCL C in `code` for all devices of `target_context`, with the compiler `options`
    /// (clBuildProgram). The error of a failed build contains each device's log.
    static result<program> build(const context& target_context, const source& code, std::string_view options = {},
                                 source_location location = source_location::current()) {
        return build_with_suffix(target_context, code, {}, options, location);
    }

    /// Compiles `code` for `target_context`, with the compiler `options`, into an object for link() (clCompileProgram).
    static result<program> compile(const context& target_context, const source& code, std::string_view options = {},
                                   source_location location = source_location::current());

    /// Links `inputs`, which are objects and libraries of `target_context` (clLinkProgram). With `-create-library` in
    /// `options` the result is a library.
    static result<program> link(const context& target_context, object_list<program> inputs,
                                std::string_view options = {}, source_location location = source_location::current());

    /// Builds the SPIR-V module `il` for `target_context` with `options` (clCreateProgramWithIL, OpenCL 2.1).
    /// `constants` sets its specialization constants (2.2).
    template <std::same_as<std::byte> Byte = std::byte>
    static result<program> from_il(const context& target_context, std::type_identity_t<std::span<const Byte>> il,
                                   std::string_view options = {}, list_view<specialization> constants = {},
                                   source_location location = source_location::current()) {
        program new_program;
        cl_uint magic = 0;
        CLX_DETAIL_TRY(detail::require_feature(target_context, detail::features::il, location));
        if (constants.size() != 0)
            CLX_DETAIL_TRY(detail::require_feature(target_context, detail::features::specialization, location));
        if (il.size() >= 20 && il.size() % 4 == 0) std::memcpy(&magic, il.data(), sizeof magic);
        if (magic != 0x07230203 && magic != 0x03022307)
            return detail::fail(CL_INVALID_VALUE, location, "il (%zu bytes) is not a SPIR-V module", il.size());
        CLX_DETAIL_TRY(new_program.metadata_.initialize(target_context, location));
        CLX_DETAIL_CREATE(new_program.raw_, location, clCreateProgramWithIL, target_context.get(), il.data(),
                          il.size());
        for (const specialization& constant : constants) {
            const cl_int code = detail::api::clSetProgramSpecializationConstant(new_program.get(), constant.id_,
                                                                                constant.size_, &constant.bits_);
            if (code != CL_SUCCESS)
                return detail::fail(code, location,
                                    "clSetProgramSpecializationConstant rejected %zu byte%s for id %u%s",
                                    constant.size_, detail::get_plural_suffix(constant.size_), constant.id_,
                                    detail::get_error_hint(code));
        }
        CLX_DETAIL_TRY(detail::build_program(new_program.get(), new_program.get_state(), options,
                                             detail::signature_option, location));
        return new_program;
    }

    /// Builds `binaries` with `options` (clCreateProgramWithBinary): one for each device of `target_context` and in
    /// their order, as `info<CL_PROGRAM_BINARIES>()` returns them. Arguments are checked if the driver keeps signatures
    /// in its binaries. A corrupt binary can crash the driver: prefer save() and load().
    static result<program> from_binaries(const context& target_context, list_view<std::vector<std::byte>> binaries,
                                         std::string_view options = {},
                                         source_location location = source_location::current());

    /// Creates a program from the built-in kernels of the devices of `target_context`. `names` is separated by `;`
    /// (clCreateProgramWithBuiltInKernels).
    static result<program> from_built_in(const context& target_context, std::string_view names,
                                         source_location location = source_location::current());

    /// Loads the file that save() wrote to `path`, for `target_context`. A file that is corrupt, has a newer format or
    /// was saved for another device or driver is an error, and never reaches the driver.
    static result<program> load(const context& target_context, const file_path& path,
                                source_location location = source_location::current());

    /// Writes to `path` the binaries, their devices' identities and the metadata for the argument and launch checks.
    /// The file is replaced atomically.
    result<void> save(const file_path& path, source_location location = source_location::current()) const;

    /// Returns each device's build log, warnings included, with the file names and line numbers of the source.
    template <std::same_as<std::string> String = std::string>
    [[nodiscard]] result<String> build_log(source_location location = source_location::current()) const {
        if (!*this) return make_empty_error(location);
        detail::string_builder logs;
        String log;
        CLX_DETAIL_TRY(detail::read_logs(get(), get_state(), logs, location));
        if (!detail::try_copy(log, logs.view())) return detail::make_out_of_memory_error(location);
        return log;
    }

    /// Reads the core query `Name` as its own type (clGetProgramInfo). The kernel that clx adds to resolve type names
    /// is omitted from every result except the binaries. Devices, binaries and their sizes are in the context's order.
    template <cl_uint Name>
    [[nodiscard]] result<info_type<Name>> info(source_location location = source_location::current()) const {
        return adjust_query_result(Name, queryable::info<Name>(location), location);
    }
    /// Reads the query `param`, which may be a vendor's, as a `T`.
    template <info_value T>
    [[nodiscard]] result<T> info(cl_uint param, source_location location = source_location::current()) const {
        return adjust_query_result(param, queryable::info<T>(param, location), location);
    }

    /// Calls `visit(name, info<NAME>())` for each core query that `info<NAME>()` accepts, as for a bug report.
    template <std::invocable<std::string_view, result<cl_uint>> Visitor>
    void for_each_info(Visitor visit, source_location location = source_location::current()) const {
        const auto visit_visible = [&](std::string_view name, auto query_result) {
            cl_uint query = 0;
            for (const detail::query_row& row : detail::query_table)
                if (name == row.name) query = row.value;
            visit(name, adjust_query_result(query, std::move(query_result), location));
        };
        queryable::for_each_info(visit_visible, location);
    }

    /// Reads the `CL_PROGRAM_BUILD_*` query `Name` for `target_device` (clGetProgramBuildInfo).
    template <cl_uint Name>
    [[nodiscard]] result<info_type<Name>> info(const device& target_device,
                                               source_location location = source_location::current()) const {
        if (!*this) return make_empty_error(location);
        CLX_DETAIL_TRY(detail::require_program_device(get(), target_device, location));
        constexpr detail::query_kind kind = detail::get_query_kind<Name, detail::query_kind::build>();
        return detail::remove_probes(
            get(), Name, detail::read_query_result<info_type<Name>>({kind, get(), target_device.get()}, Name, location),
            location);
    }
    /// Reads the build query `param` for `target_device` as a `T`.
    template <info_value T>
    [[nodiscard]] result<T> info(cl_uint param, const device& target_device,
                                 source_location location = source_location::current()) const {
        if (!*this) return make_empty_error(location);
        CLX_DETAIL_TRY(detail::require_program_device(get(), target_device, location));
        return detail::remove_probes(
            get(), param,
            detail::read_query_result_as<T>({detail::query_kind::build, get(), target_device.get()}, param, location),
            location);
    }

private:
    friend struct detail::layout_check;

    [[nodiscard]] CLX_DETAIL_HOT detail::program_state& get_state() const noexcept { return *metadata_.state; }

    /// Hides the type probe, and sorts a per-device result into the context's order, from which AMD's differs.
    template <detail::object T>
    result<T> adjust_query_result(cl_uint query, result<T> query_result, source_location location) const {
        if constexpr (!std::is_same_v<T, std::string> && requires { query_result->data(); }) {
            if (query_result &&
                (query == CL_PROGRAM_DEVICES || query == CL_PROGRAM_BINARY_SIZES || query == CL_PROGRAM_BINARIES)) {
                detail::array<std::size_t> swaps;
                CLX_DETAIL_TRY(detail::get_device_swaps(get(), metadata_.context, swaps, location));
                for (std::size_t i = 0; i < swaps.size() && swaps.size() == query_result->size(); ++i)
                    if (swaps[i] != i) std::swap((*query_result)[i], (*query_result)[swaps[i]]);
            }
        }
        return detail::remove_probes(get(), query, std::move(query_result), location);
    }

    /// As build(), with `suffix` appended to the source.
    static result<program> build_with_suffix(const context& target_context, const source& code, std::string_view suffix,
                                             std::string_view options, source_location location) noexcept;

    detail::status initialize_with_source(const context& target_context, const source& code, std::string_view suffix,
                                          std::string_view options, source_location location) noexcept;

    /// `devices` receives the devices of `target_context`, in the order of CL_CONTEXT_DEVICES.
    detail::status initialize_with_devices(const context& target_context, detail::array<cl_device_id>& devices,
                                           source_location location) noexcept;

    detail::status build_binaries(const detail::array<cl_device_id>& devices,
                                  const detail::array<std::string_view>& binaries, std::string_view options,
                                  const char* added_options, source_location location) noexcept;

    detail::status check_linkable(const context& target_context, std::size_t index,
                                  source_location location) const noexcept;
};

CLX_DETAIL_END

#ifndef CLX_SEPARATE_COMPILATION
#include <clx/detail/program/program.ipp>
#endif
