// Rewrites a kernel so that its `local` arguments lie between redzones. The host cannot access local memory, so each
// work-group fills and inspects its own. The kernel is edited instead of wrapped, because calling a kernel that has
// `local` variables is implementation-defined.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/source/lexer.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

/// The rewritten kernel has further parameters: `global uint* report`, and for each `local` argument `uint size, uint
/// redzone_size, ulong poison`. That argument must have `front_redzone_size + size + redzone_size` bytes. It adds two
/// elements to `report`: the largest distances in bytes of a write before its start and past its end.
class local_instrumentation {
public:
    /// It preserves the alignment of every built-in type.
    static constexpr std::size_t front_redzone_size = 128;
    /// A redzone's size is a multiple of it.
    static constexpr std::size_t block_size = 16;

    /// Returns `code` with the parameters `names` of `kernel` instrumented, or an empty string if the kernel's
    /// definition is not spelled out in `code`.
    static std::string rewrite(std::string_view code, std::string_view kernel,
                               const std::vector<std::string_view>& names) {
        local_instrumentation rewriter(code, names);
        bool has_definition = false;
        while (rewriter.advance())
            if (rewriter.depth_ == 0 && rewriter.tokens_.get_spelling() == kernel)
                has_definition |= rewriter.rewrite_declaration();
        return has_definition ? rewriter.output_.append(rewriter.copied_end_, code.data() + code.size()) : "";
    }

private:
    // Every name has a prefix, because the build options may define any other as a macro.
    static constexpr const char* support_code = R"(
#define CLX_ITEM (uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define CLX_ITEM_COUNT (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2))
#define CLX_FOR_EACH_BLOCK(first, step) \
    for (uint clx_offset = 16 * (first); clx_offset < CLX_FRONT + clx_redzone; clx_offset += 16 * (step))
#define CLX_BLOCK (clx_start + clx_offset + (clx_offset < CLX_FRONT ? 0 : clx_size))
void clx_fill_redzones(__local uchar* clx_start, uint clx_size, uint clx_redzone, ulong clx_poison) {
    CLX_FOR_EACH_BLOCK(CLX_ITEM, CLX_ITEM_COUNT) vstore16(as_uchar16((ulong2)(clx_poison)), 0, CLX_BLOCK);
}
void clx_inspect_redzones(__local uchar* clx_start, uint clx_size, uint clx_redzone, ulong clx_poison,
                          __global uint* clx_report, uint clx_first, uint clx_step) {
    CLX_FOR_EACH_BLOCK(clx_first, clx_step) {
        const ulong2 clx_changes = as_ulong2(vload16(0, CLX_BLOCK)) ^ clx_poison;
        if ((clx_changes.s0 | clx_changes.s1) == 0) continue;
        for (uint clx_byte = 0; clx_byte < 16; ++clx_byte) {
            if ((uchar)((clx_byte < 8 ? clx_changes.s0 : clx_changes.s1) >> clx_byte % 8 * 8) == 0) continue;
            if (clx_offset < CLX_FRONT)
                atomic_max(clx_report, CLX_FRONT - clx_offset - clx_byte);
            else
                atomic_max(clx_report + 1, clx_offset - CLX_FRONT + clx_byte + 1);
        }
    }
}
#line 1
)";

    local_instrumentation(std::string_view code, const std::vector<std::string_view>& names)
        : tokens_(code), copied_end_(code.data()), names_(names),
          output_("#define CLX_FRONT " + std::to_string(front_redzone_size) + "u" + support_code) {}

    /// Moves to the next token outside directives. Returns false at the end of the code.
    bool advance() noexcept {
        for (bool is_directive = false;;) {
            const token_kind kind = tokens_.next();
            if (kind == token_kind::end) return false;
            is_directive = kind == token_kind::hash || (is_directive && kind != token_kind::newline);
            may_return_ |= is_directive && tokens_.is("return");
            if (is_directive || kind == token_kind::newline) continue;
            if (tokens_.is("(") || tokens_.is("{")) ++depth_;
            if (tokens_.is(")") || tokens_.is("}")) --depth_;
            return true;
        }
    }

    void insert_at(const char* position, const std::string& code) {
        output_.append(copied_end_, position).append(code);
        copied_end_ = position;
    }

    /// Concatenates a copy of `pattern` for each parameter, with its name in place of `@` and its index in place of
    /// `#`.
    [[nodiscard]] std::string expand_for_each(std::string_view pattern) const {
        std::string code;
        for (std::size_t i = 0; i < names_.size(); ++i)
            for (const char character : pattern)
                code += character == '@'   ? std::string(names_[i])
                        : character == '#' ? std::to_string(i)
                                           : std::string(1, character);
        return code;
    }

    /// Continues after the kernel's name. Returns whether the declaration has a body.
    bool rewrite_declaration() {
        if (!advance() || !tokens_.is("(")) return false;
        while (advance() && depth_ != 0)
            if (std::ranges::find(names_, tokens_.get_spelling()) != names_.end())
                insert_at(tokens_.get_start(), "clx_start_");
        insert_at(tokens_.get_start(), ", __global uint* clx_report" +
                                           expand_for_each(", uint clx_size#, uint clx_redzone#, ulong clx_poison#"));
        while (!tokens_.is("{"))
            if (!advance() || tokens_.is(";")) return false;
        insert_at(
            tokens_.get_position(),
            expand_for_each("__typeof__(clx_start_@) @ = (__local void*)((__local uchar*)clx_start_@ + CLX_FRONT);"
                            "clx_fill_redzones((__local uchar*)clx_start_@, clx_size#, clx_redzone#, clx_poison#);") +
                "volatile __local uint clx_exit_count; if (CLX_ITEM == 0) clx_exit_count = 0;"
                "barrier(CLK_LOCAL_MEM_FENCE);\n#define return goto clx_exit\n");
        while (depth_ != 0) {
            if (!advance()) return false;
            may_return_ |= tokens_.is("return");
        }
        // Work-items that return before one of the kernel's own barriers would wait at a final one for ever on NVIDIA.
        // So then the last work-item to exit inspects the redzones alone.
        const std::string guard = may_return_ ? "mem_fence(CLK_LOCAL_MEM_FENCE);"
                                                "if (atomic_inc(&clx_exit_count) + 1 == CLX_ITEM_COUNT)"
                                              : "barrier(CLK_LOCAL_MEM_FENCE);";
        const std::string share = may_return_ ? "0, 1" : "CLX_ITEM, CLX_ITEM_COUNT";
        insert_at(tokens_.get_start(),
                  "\n#undef return\nclx_exit: " + guard + "{" +
                      expand_for_each("clx_inspect_redzones((__local uchar*)clx_start_@, clx_size#, clx_redzone#, "
                                      "clx_poison#, clx_report + 2 * #, " +
                                      share + ");") +
                      "}");
        return true;
    }

    lexer tokens_;
    /// The end of the code that `output_` has.
    const char* copied_end_;
    const std::vector<std::string_view>& names_;
    std::string output_;
    int depth_ = 0;
    /// The kernel's body or a macro has a `return`.
    bool may_return_ = false;
};

} // namespace detail::layer
CLX_DETAIL_END
