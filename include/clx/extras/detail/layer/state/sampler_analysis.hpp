// Finds the samplers with which a kernel reads an image at integer coordinates. Macros are not expanded, and code in a
// function's conditional branches is not considered, so a use may be missed.
#pragma once

#include <clx/config.hpp>
#include <clx/detail/base/string_parsing.hpp>
#include <clx/detail/source/source_analysis.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

CLX_DETAIL_BEGIN
namespace detail::layer {

struct sampler_properties {
    bool is_normalized = false;
    bool is_linear = false;
};

struct sampler_use {
    std::string name;
    /// Empty for a parameter of the kernel.
    std::optional<sampler_properties> declared;
    /// Such as "read_imagef", if the kernel calls one with integer coordinates.
    std::string integer_read_function{};
    /// It has a use that may be valid for any sampler.
    bool has_other_use = false;
};

class sampler_analysis {
public:
    /// Returns the samplers that `kernel`, or a function that it calls, uses with integer coordinates.
    static std::vector<sampler_use> find_integer_reads(const source_analysis& analysis, std::string_view kernel) {
        if (!analysis.is_partitioned || analysis.nodes.find("sampler_t") == 0) return {};
        sampler_analysis reader(analysis);
        if (const function* const definition = reader.find_definition(analysis.nodes.find(kernel))) {
            scope parameters;
            for (const id name : reader.get_parameter_names(*definition))
                parameters[name] = reader.add_sampler(name, std::nullopt);
            reader.visit_function(*definition, parameters);
        }
        std::erase_if(reader.samplers_, [](const sampler_use& use) { return use.integer_read_function.empty(); });
        return std::move(reader.samplers_);
    }

private:
    using id = source_analysis::id;
    /// For each name, an index into `samplers_`, or `unknown_sampler`.
    using scope = std::map<id, std::size_t>;
    static constexpr std::size_t unknown_sampler = ~std::size_t{0};
    /// Bounds the recursion, and the time.
    static constexpr std::size_t max_visit_count = 256;

    struct token_range {
        std::uint32_t begin;
        std::uint32_t end;
    };
    /// The indices of the opening brackets.
    struct function {
        std::uint32_t parameters;
        std::uint32_t body;
    };

    explicit sampler_analysis(const source_analysis& analysis) : analysis_(analysis) {
        std::uint32_t parameters = 0;
        for (std::uint32_t i = 0; i < analysis.tokens.size(); i = skip_token(i)) {
            const char symbol = get_token(i).symbol;
            if (symbol == '(' && i != 0 && get_token(i - 1).traits.keyword_kind != keyword::attribute) parameters = i;
            if (symbol == '{' && parameters != 0)
                definitions_[get_token(parameters - 1).name].push_back({parameters, i});
            if (symbol == '{' || symbol == ';') parameters = 0;
            if (get_name(i) != "sampler_t") continue;
            // Conditional branches may declare one name in several ways.
            const auto [entry, is_new] = file_scope_.emplace(get_token(i + 1).name, read_declaration(i + 1));
            if (!is_new) entry->second = unknown_sampler;
        }
    }

    /// Past the end, it returns an empty token.
    [[nodiscard]] token get_token(std::uint32_t index) const noexcept {
        return index < analysis_.tokens.size() ? analysis_.tokens[index] : token{};
    }

    [[nodiscard]] std::string_view get_name(std::uint32_t index) const noexcept {
        const id name = get_token(index).name;
        return name != 0 ? analysis_.nodes.name(name) : std::string_view();
    }

    /// Returns the index after the token at `index` or, for an opening bracket, after the closing one.
    [[nodiscard]] std::uint32_t skip_token(std::uint32_t index) const noexcept {
        int depth = 0;
        do {
            depth += get_depth_change(get_token(index++).symbol);
        } while (depth > 0 && index < analysis_.tokens.size());
        return index;
    }

    static int get_depth_change(char symbol) noexcept {
        if (symbol == '(' || symbol == '[' || symbol == '{') return 1;
        return symbol == ')' || symbol == ']' || symbol == '}' ? -1 : 0;
    }

    /// Splits the list whose opening parenthesis is at `open`. The result is empty if it has conditional branches.
    [[nodiscard]] std::vector<token_range> split_list(std::uint32_t open) const {
        const std::uint32_t close = skip_token(open) - 1;
        for (std::uint32_t i = open; i < close; ++i)
            if (get_token(i).branch != get_token(open).branch) return {};
        std::vector<token_range> items{{open + 1, close}};
        for (std::uint32_t i = open + 1; i < close; i = skip_token(i)) {
            if (get_token(i).symbol != ',') continue;
            items.back().end = i;
            items.push_back({i + 1, close});
        }
        return items;
    }

    [[nodiscard]] const function* find_definition(id name) const {
        const auto match = definitions_.find(name);
        const bool is_unique = match != definitions_.end() && match->second.size() == 1;
        return is_unique && name != 0 && !analysis_.nodes[name].is_macro ? &match->second.front() : nullptr;
    }

    [[nodiscard]] std::vector<id> get_parameter_names(const function& definition) const {
        std::vector<id> names;
        for (const token_range item : split_list(definition.parameters)) names.push_back(get_token(item.end - 1).name);
        return names;
    }

    std::size_t add_sampler(id name, std::optional<sampler_properties> declared) {
        if (name == 0 || analysis_.nodes[name].is_macro) return unknown_sampler;
        samplers_.push_back({std::string(analysis_.nodes.name(name)), declared});
        return samplers_.size() - 1;
    }

    /// Reads `NAME = CLK_A | CLK_B;` from `name_index`, and returns the sampler's index.
    std::size_t read_declaration(std::uint32_t name_index) {
        if (get_token(name_index + 1).symbol != '=') return unknown_sampler;
        sampler_properties properties;
        for (std::uint32_t i = name_index + 2; get_token(i).symbol != ';'; ++i) {
            const token current = get_token(i);
            const bool is_flag = get_name(i).starts_with("CLK_") && !analysis_.nodes[current.name].is_macro;
            if (current.branch != get_token(name_index).branch ||
                (!is_flag && current.symbol != '|' && current.symbol != '(' && current.symbol != ')'))
                return unknown_sampler;
            properties.is_normalized |= get_name(i) == "CLK_NORMALIZED_COORDS_TRUE";
            properties.is_linear |= get_name(i) == "CLK_FILTER_LINEAR";
        }
        return add_sampler(get_token(name_index).name, properties);
    }

    /// Returns the type of each variable and parameter of `definition`. It is empty for a name that has several.
    [[nodiscard]] std::map<id, std::string_view> find_variable_types(const function& definition) const {
        std::map<id, std::string_view> types;
        std::string_view type;
        int depth = 0;
        int declaration_depth = 0;
        for (std::uint32_t i = definition.parameters, end = skip_token(definition.body); i < end; ++i) {
            const char symbol = get_token(i).symbol;
            depth += get_depth_change(symbol);
            if (symbol == ';' || depth < declaration_depth) type = {};
            const id variable = get_token(i + 1).name;
            if (variable == 0 || get_token(i + 2).name != 0) continue;
            if (get_token(i).name != 0 && !has_token("return else", get_name(i))) {
                type = get_name(i);
                declaration_depth = depth;
            } else if (symbol != ',' || depth != declaration_depth || type.empty()) {
                continue;
            }
            std::string_view& known_type = types.try_emplace(variable, type).first->second;
            if (known_type != type) known_type = {};
        }
        return types;
    }

    /// Arithmetic cannot mix vector types, so one operand that is an integer vector determines the type.
    [[nodiscard]] bool is_integer_expression(token_range range, const std::map<id, std::string_view>& types) const {
        const auto is_integer_vector = [](std::string_view type) { return type == "int2" || type == "int4"; };
        bool is_integer = false;
        for (std::uint32_t i = range.begin; i < range.end; i = skip_token(i)) {
            const token current = get_token(i);
            if (current.symbol == '?' || current.symbol == '.' || analysis_.nodes[current.name].is_macro) return false;
            const auto variable = types.find(current.name);
            const std::string_view type = variable != types.end() ? variable->second : std::string_view();
            const bool is_cast = current.symbol == '(' && get_token(i + 2).symbol == ')' &&
                                 (i == range.begin || get_token(i - 1).name == 0);
            is_integer |= (is_cast && is_integer_vector(get_name(i + 1))) ||
                          (is_integer_vector(type) && get_token(i + 1).symbol != '[') ||
                          (type == "int" && range.end == range.begin + 1) || get_name(i).starts_with("convert_int2") ||
                          get_name(i).starts_with("convert_int4");
        }
        return is_integer;
    }

    /// `parameters` has the samplers that the caller passes.
    void visit_function(const function& definition, const scope& parameters) {
        if (visited_.size() == max_visit_count || !visited_.emplace(definition.body, parameters).second) return;
        const std::map<id, std::string_view> types = find_variable_types(definition);
        scope names = parameters;
        for (const auto& [name, index] : file_scope_)
            if (!types.contains(name)) names.emplace(name, index);
        // The tokens of sampler arguments whose use is classified.
        std::set<std::uint32_t> classified;
        const auto find_sampler = [&](token_range range) {
            const auto match = range.end == range.begin + 1 ? names.find(get_token(range.begin).name) : names.end();
            return match != names.end() ? match->second : unknown_sampler;
        };
        for (std::uint32_t i = definition.body, end = skip_token(definition.body); i < end; ++i) {
            const token current = get_token(i);
            if (current.name == 0) continue;
            const bool is_unconditional = current.branch == get_token(definition.body).branch;
            if (get_name(i - 1) == "sampler_t") {
                const bool is_certain = is_unconditional && !names.contains(current.name);
                names[current.name] = is_certain ? read_declaration(i) : unknown_sampler;
            } else if (const std::size_t index = find_sampler({i, i + 1}); index != unknown_sampler) {
                samplers_[index].has_other_use |= !classified.contains(i);
            }
            if (!is_unconditional || get_token(i + 1).symbol != '(' || analysis_.nodes[current.name].is_macro) continue;

            const std::vector<token_range> arguments = split_list(i + 1);
            if (const function* const callee = find_definition(current.name)) {
                const std::vector<id> parameter_names = get_parameter_names(*callee);
                if (parameter_names.size() != arguments.size()) continue;
                scope passed;
                for (std::size_t n = 0; n < arguments.size(); ++n) {
                    passed[parameter_names[n]] = find_sampler(arguments[n]);
                    if (arguments[n].end == arguments[n].begin + 1) classified.insert(arguments[n].begin);
                }
                visit_function(*callee, passed);
            } else if (has_token("read_imagef read_imagei read_imageui read_imageh", get_name(i)) &&
                       arguments.size() == 3 && find_sampler(arguments[1]) != unknown_sampler &&
                       is_integer_expression(arguments[2], types)) {
                samplers_[find_sampler(arguments[1])].integer_read_function = get_name(i);
                classified.insert(arguments[1].begin);
            }
        }
    }

    const source_analysis& analysis_;
    std::map<id, std::vector<function>> definitions_;
    scope file_scope_;
    std::vector<sampler_use> samplers_;
    std::set<std::pair<std::uint32_t, scope>> visited_;
};

} // namespace detail::layer
CLX_DETAIL_END
