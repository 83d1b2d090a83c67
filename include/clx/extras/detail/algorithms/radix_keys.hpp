// The keys of the radix sort and the radix selection, as unsigned integers.
//
// A key is read in chunks of type T: one for a key of 1, 2, 4 or 8 bytes, and otherwise one for every 8 bytes. No
// scalar is in two chunks. The ordinal of a chunk has the ordinals of its scalars, the first in the highest bits, and
// zeros for padding. So the chunks' ordinals, compared in sequence, have the order of keys.hpp.
#pragma once

#include <clx/config.hpp>
#include <clx/extras/detail/algorithms/keys.hpp>
#include <clx/extras/detail/algorithms/program_writer.hpp>
#include <clx/extras/detail/algorithms/sort_operands.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::algorithm {

/// Returns whether a key of `type` is exactly one chunk, which kernels load and store as a T.
constexpr bool is_single_word(const data_type& type) noexcept {
    return type.size() <= 8 && std::has_single_bit(type.size());
}

constexpr data_type get_key_chunk_type(const data_type& type) noexcept {
    return make_numeric_type('u', is_single_word(type) ? type.size() : 8);
}

constexpr std::size_t count_chunks(const data_type& type) noexcept {
    return divide_up(type.size(), 8);
}

/// A scalar in a key.
struct key_field {
    std::size_t offset;
    scalar_descriptor scalar;
    /// The result of write_padding_condition.
    std::string padding_condition;
};

/// Appends the scalars of `member`, which has this type, these array extents and this offset in the key.
inline void list_fields(std::vector<key_field>& fields, const std::string& member, const host_type& type,
                        std::span<const std::size_t> extents, std::size_t offset) {
    if (!extents.empty()) {
        std::size_t stride = type.size;
        for (const std::size_t extent : extents.subspan(1)) stride *= extent;
        for (std::size_t index = 0; index < extents[0]; ++index)
            list_fields(fields, member + "[0]", type, extents.subspan(1), offset + (index * stride));
    } else if (type.describe != nullptr) {
        for (const member_description& nested : type.describe().members)
            list_fields(fields, member + "." + std::string(nested.name), nested.element, nested.extents,
                        offset + nested.offset);
    } else {
        for (std::size_t lane = 0; lane < type.width; ++lane)
            fields.push_back(
                {offset + (lane * type.scalar.bytes), type.scalar, write_padding_condition(member, type, lane)});
    }
}

inline constexpr std::string_view key_chunk_code = R"CL(
// The shift of `bytes` bytes at `offset`, in an ordinal and in a chunk.
#define ORDINAL_SHIFT(offset, bytes) (8 * (sizeof(T) - (offset) - (bytes)))
#ifdef __ENDIAN_LITTLE__
#define CHUNK_SHIFT(offset, bytes) (8 * (offset))
#else
#define CHUNK_SHIFT ORDINAL_SHIFT
#endif

// A struct of one chunk may have less alignment than a T. Its buffer has enough, unless that borrows the host's memory,
// which a CPU reads at any address.
INLINE T clx_load_chunk(global const KEY_WORD* keys, ulong index, uint chunk) {
    if (KEY_BYTES == sizeof(T)) return ((global const T*)keys)[index];
    enum { WORD_BYTES = sizeof(KEY_WORD), KEY_WORDS = KEY_BYTES / WORD_BYTES, CHUNK_WORDS = sizeof(T) / WORD_BYTES };
    global const KEY_WORD* const words = keys + index * KEY_WORDS + chunk * CHUNK_WORDS;
    T bits = 0;
    UNROLL(w, CHUNK_WORDS) if (chunk * CHUNK_WORDS + w < KEY_WORDS)
        bits |= (T)words[w] << CHUNK_SHIFT(w * WORD_BYTES, WORD_BYTES);
    return bits;
}
)CL";

/// Defines T, CHUNKS and these functions for keys of `key_type`, which are bound as_words:
///
///   clx_load_chunk(keys, index, chunk)  loads a chunk of a key
///   clx_get_ordinal(bits, chunk, flip)  returns its ordinal. The bits of `flip` are all 1 for a descending order.
///   clx_get_last_key(flip)              returns a key of one chunk that no other follows
inline void add_key_chunks(const data_type& key_type, program_writer& writer) {
    std::vector<key_field> fields;
    list_fields(fields, "", key_type.host, {}, 0);
    std::string padding_flags;
    std::vector<std::string> ordinals(count_chunks(key_type), "0");
    std::string last_key = "0";
    for (const key_field& field : fields) {
        const std::string position = std::to_string(field.offset % 8) + ", " + std::to_string(field.scalar.bytes);
        const auto write_term = [&](const std::string& bits, std::string_view shift) {
            const std::string cast = "(" + get_numeric_type_name({{'u', field.scalar.bytes}}) + ")";
            return " | (T)" + write_ordinal(cast + bits, field.scalar, "flip") + " << " + std::string(shift) + "(" +
                   position + ")";
        };
        std::string term = write_term("(bits >> CHUNK_SHIFT(" + position + "))", "ORDINAL_SHIFT");
        if (field.padding_condition != "false") {
            const std::string flag = "clx_is_padding_" + std::to_string(field.offset);
            padding_flags.append(flag).append(" = ").append(field.padding_condition).append(",\n");
            term = std::string(" | (").append(flag).append(" ? 0 : 0").append(term).append(")");
        }
        ordinals[field.offset / 8] += term;
        // An integer's ordinal is its own inverse, and all ones are both a NaN and the ordinal of one.
        if (is_single_word(key_type)) last_key += write_term("~0UL", "CHUNK_SHIFT");
    }

    writer.append_to_prelude(ordinal_code);
    // Naming a member rejects a reflected struct that OpenCL C cannot lay out.
    if (!key_type.is_numeric())
        writer.append_to_prelude("#define clx_a (*(global const " + writer.get_type_name(key_type) + "*)0)\nenum {\n" +
                                 padding_flags + "clx_first_member_bytes = sizeof(clx_a." +
                                 std::string(key_type.host.describe().members.front().name) + ")\n};\n#undef clx_a\n");
    writer.define("T", get_key_chunk_type(key_type));
    writer.define("CHUNKS", ordinals.size());
    writer.define("KEY_BYTES", key_type.size());
    writer.define("KEY_WORD", get_word_type(key_type));
    writer.define("HAS_FLOATS", std::size_t{std::any_of(fields.begin(), fields.end(), [](const key_field& field) {
                      return field.scalar.kind == 'f';
                  })});
    writer.append(key_chunk_code);
    writer.append("INLINE T clx_get_last_key(ulong flip) { return " + last_key + "; }\n");
    writer.append("INLINE T clx_get_ordinal(T bits, uint chunk, ulong flip) {\nswitch (chunk) {\n");
    for (std::size_t chunk = 1; chunk < ordinals.size(); ++chunk)
        writer.append("case " + std::to_string(chunk) + ": return " + ordinals[chunk] + ";\n");
    writer.append("default: return " + ordinals[0] + ";\n}\n}\n");
}

/// Returns the `flip` of clx_get_ordinal.
constexpr cl_ulong get_flip(bool is_descending) noexcept {
    return is_descending ? ~cl_ulong{0} : 0;
}

} // namespace detail::algorithm
CLX_DETAIL_END
