// Lists every platform and device.
//   device_info [--all] [--json]
// --all adds every core query, and --json writes all of them for a script.
#include <clx/clx.hpp>

#include <cstdint>
#include <cstdio>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace {

std::string quote_string(std::string_view input) {
    std::string out = "\"";
    for (const char c : input) {
        char escape[8];
        std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(c));
        if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ')
            out += escape;
        else
            out += c;
    }
    return out + '"';
}

/// Formats the query result `value` as JSON, which --all prints too.
template <clx::info_value T>
std::string to_json(const T& value) {
    std::ostringstream out;
    if constexpr (std::is_same_v<T, std::string>) {
        out << quote_string(std::string_view(value));
    } else if constexpr (std::is_same_v<T, bool>) {
        out << std::boolalpha << value;
    } else if constexpr (std::is_integral_v<T>) {
        out << +value;
    } else if constexpr (std::is_pointer_v<T>) {
        out << "\"0x" << std::hex << reinterpret_cast<std::uintptr_t>(value) << '"';
    } else if constexpr (requires { value.version; }) {
        out << "{\"name\": " << quote_string(std::string_view(value.name)) << ", \"version\": \""
            << (value.version >> 22U) << '.' << ((value.version >> 12U) & 0x3FFU) << '.' << (value.version & 0xFFFU)
            << "\"}";
    } else if constexpr (requires { value.signed_accelerated; }) {
        out << to_json(std::vector{value.signed_accelerated, value.unsigned_accelerated,
                                   value.mixed_signedness_accelerated, value.accumulating_saturating_signed_accelerated,
                                   value.accumulating_saturating_unsigned_accelerated,
                                   value.accumulating_saturating_mixed_signedness_accelerated});
    } else {
        out << '[';
        for (std::size_t i = 0; i < value.size(); ++i) out << (i == 0 ? "" : ", ") << to_json(value[i]);
        out << ']';
    }
    return out.str();
}

/// Prints every core query of `object`, a platform or device. A query that fails is printed as null.
template <class Object>
    requires std::same_as<Object, clx::platform> || std::same_as<Object, clx::device>
void print_queries(const Object& object, int indent, bool as_json) {
    const char* separator = "";
    object.for_each_info([&](std::string_view name, const auto& result) {
        const std::string value = result.has_value() ? to_json(*result) : std::string("null");
        if (as_json)
            std::printf("%s\n%*s%s: %s", separator, indent, "", quote_string(name).c_str(), value.c_str());
        else
            std::printf("%*s%-50s %s\n", indent, "", std::string(name).c_str(),
                        result.has_value() ? value.c_str() : "-");
        separator = ",";
    });
}

std::string format_bytes(cl_ulong count) {
    constexpr const char* units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    std::size_t unit = 0;
    auto size = static_cast<double>(count);
    for (; size >= 1024 && unit + 1 < std::size(units); size /= 1024) ++unit;
    char buffer[32];
    std::snprintf(buffer, sizeof buffer, "%.4g %s", size, units[unit]);
    return buffer;
}

const char* get_type_name(cl_device_type type) {
    if ((type & CL_DEVICE_TYPE_GPU) != 0) return "GPU";
    if ((type & CL_DEVICE_TYPE_CPU) != 0) return "CPU";
    return (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? "accelerator" : "custom";
}

void print_summary(const clx::device& device) {
    const auto print_row = [](const char* label, const std::string& value) {
        std::printf("    %-18s %s\n", label, value.c_str());
    };
    print_row("type", get_type_name(device.info<CL_DEVICE_TYPE>().value()));
    print_row("vendor", device.info<CL_DEVICE_VENDOR>().value());
    print_row("version", device.info<CL_DEVICE_VERSION>().value());
    print_row("language", device.info<CL_DEVICE_OPENCL_C_VERSION>().value_or("unknown"));
    print_row("driver", device.info<CL_DRIVER_VERSION>().value());
    print_row("compute units", to_json(device.info<CL_DEVICE_MAX_COMPUTE_UNITS>().value()));
    print_row("clock", to_json(device.info<CL_DEVICE_MAX_CLOCK_FREQUENCY>().value()) + " MHz");
    print_row("work-group limit", to_json(device.info<CL_DEVICE_MAX_WORK_GROUP_SIZE>().value()));
    print_row("work-item limits", to_json(device.info<CL_DEVICE_MAX_WORK_ITEM_SIZES>().value()));
    print_row("global memory", format_bytes(device.info<CL_DEVICE_GLOBAL_MEM_SIZE>().value()));
    print_row("largest buffer", format_bytes(device.info<CL_DEVICE_MAX_MEM_ALLOC_SIZE>().value()));
    print_row("local memory", format_bytes(device.info<CL_DEVICE_LOCAL_MEM_SIZE>().value()));
    print_row("constant memory", format_bytes(device.info<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>().value()));
    print_row("fp64", device.supports_fp64() ? "yes" : "no");
    print_row("fp16", device.supports_fp16() ? "yes" : "no");
    std::istringstream extensions(device.info<CL_DEVICE_EXTENSIONS>().value());
    const char* label = "extensions";
    std::string line;
    for (std::string name; extensions >> name; line.append(line.empty() ? "" : " ").append(name)) {
        if (line.empty() || line.size() + name.size() < 76) continue;
        print_row(label, line);
        label = "";
        line.clear();
    }
    print_row(label, line);
}

void print_json() {
    std::printf("{\"format\": 1, \"platforms\": [");
    const char* separator = "";
    for (const clx::platform& platform : clx::platforms().value()) {
        std::printf("%s\n  {", separator);
        print_queries(platform, 4, true);
        const auto devices = platform.devices();
        if (!devices) std::printf(",\n    \"error\": %s", to_json(devices.error().message()).c_str());
        std::printf(",\n    \"devices\": [");
        separator = "";
        for (const clx::device& device : devices.value_or({})) {
            std::printf("%s\n      {", separator);
            print_queries(device, 8, true);
            std::printf("\n      }");
            separator = ",";
        }
        std::printf("\n    ]\n  }");
        separator = ",";
    }
    std::printf("\n]}\n");
}

void print_text(bool all) {
    const clx::device selected_device = clx::default_device().value_or({});
    const std::vector<clx::platform> platforms = clx::platforms().value();
    for (std::size_t p = 0; p < platforms.size(); ++p) {
        std::printf("%splatform %zu: %s\n  %s, by %s\n", p == 0 ? "" : "\n", p,
                    platforms[p].info<CL_PLATFORM_NAME>().value_or("unknown").c_str(),
                    platforms[p].info<CL_PLATFORM_VERSION>().value_or("unknown version").c_str(),
                    platforms[p].info<CL_PLATFORM_VENDOR>().value_or("an unknown vendor").c_str());
        if (all) print_queries(platforms[p], 2, false);
        const auto devices = platforms[p].devices();
        if (!devices || devices->empty())
            std::printf("  %s\n", devices ? "no device" : devices.error().message().c_str());
        for (std::size_t d = 0; devices && d < devices->size(); ++d) {
            const clx::device& device = (*devices)[d];
            std::printf("  device %zu:%zu: %s%s\n", p, d, device.info<CL_DEVICE_NAME>().value().c_str(),
                        device == selected_device ? " (default)" : "");
            print_summary(device);
            if (all) print_queries(device, 4, false);
        }
    }
}

} // namespace

int main(int argc, char** argv) try {
    bool all = false;
    bool as_json = false;
    for (int i = 1; i < argc; ++i) {
        const std::string_view flag = argv[i];
        all |= flag == "--all";
        as_json |= flag == "--json";
        if (flag == "--all" || flag == "--json") continue;
        std::fprintf(stderr, "usage: device_info [--all] [--json]\n");
        return 2;
    }
    if (as_json)
        print_json();
    else
        print_text(all);
    // Throws, with the reason, if there is no usable device.
    static_cast<void>(clx::default_device().value());
    return 0;
} catch (const std::exception& exception) {
    std::fprintf(stderr, "%s\n", exception.what());
    return 1;
}
