#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <typeindex>
#include <vector>

#include "nearsim/core/node.h"

namespace nearsim {

struct Range {
    long double min;
    long double max;
};

/// Integer values by name, such as k, bits and lanes. Workloads and saved models use this untyped form.
using Sizes = std::map<std::string, uint64_t>;

/// A config variable that a block exports to, or imports from, the other blocks of its accelerator.
struct SharedVariable {
    template <class T>
    SharedVariable(std::string variable_name, T& value, bool required)
        : name(std::move(variable_name)),
          type(std::is_enum_v<T> || std::is_same_v<T, bool> ? typeid(T) : typeid(uint64_t)),
          max_value(std::is_enum_v<T> ? UINT8_MAX : static_cast<uint64_t>(std::numeric_limits<T>::max())),
          is_required(required),
          get([&value] { return static_cast<uint64_t>(value); }),
          set([&value](uint64_t number) { value = static_cast<T>(number); }) {
        static_assert(std::is_integral_v<T> || std::is_enum_v<T>,
                      "only integers, flags and enums are shared");
    }

    std::string name;
    std::type_index type;  ///< bool, an enum, or uint64_t for all integer types
    uint64_t max_value;
    bool is_required;
    std::function<uint64_t()> get;
    std::function<void(uint64_t)> set;
};

/// One line of `nearsim describe`.
struct ParameterDoc {
    std::string name;
    std::string default_value;
    std::string allowed;
    std::string help;
};

/// One scenario key, bound to the variable that it sets.
struct Parameter {
    std::string name;
    std::string help;
    std::string allowed;
    std::function<void(const Node&)> read;
    std::function<Node()> write;                            ///< a null node omits the key
    std::function<std::vector<ParameterDoc>()> children{};  ///< the keys of a section
};

/// The parameters of one config struct. The struct's `declare(Parameters&)` names each key once, and its
/// member initialisers are the defaults. The declarations drive parsing, validation, help text and the
/// resolved scenario.
class Parameters {
public:
    using StringRef = const std::string&;

    Parameters() = default;
    template <class Config>
    static Parameters from_config(Config& config) {
        Parameters parameters;
        config.declare(parameters);
        return parameters;
    }

    template <class T>
    void number(StringRef name, T& value, Range range, StringRef unit, StringRef help) {
        add_number_parameter(
            name, {range, unit, std::is_integral_v<T>}, help, [&value] { return value; },
            [&value](long double read) { value = static_cast<T>(read); });
    }
    /// Declares an enum parameter. `names` lists the enumerators in order.
    template <class Enum>
    void choice(StringRef name, Enum& value, const std::vector<std::string>& names, StringRef help) {
        add_choice_parameter(
            name, names, help, [&value] { return static_cast<size_t>(value); },
            [&value](size_t index) { value = static_cast<Enum>(index); });
    }
    /// Imports `value` from the workload or from a block that exports `name`; it is an error if neither does.
    /// A name of the form "socket.key" is exported by the memory that is linked to that socket.
    template <class T>
    void derived(StringRef name, T& value) {
        imports_.emplace_back(name, value, true);
    }
    /// Like derived(), but `value` keeps its default if nothing exports `name`.
    template <class T>
    void import_optional(StringRef name, T& value) {
        imports_.emplace_back(name, value, false);
    }
    /// Makes `value` available to the workload and to the accelerator's other blocks. All else is private.
    template <class T>
    void export_value(StringRef name, T& value) {
        exports_.emplace_back(name, value, true);
    }
    void flag(StringRef name, bool& value, StringRef help);
    void text(StringRef name, std::string& value, StringRef help);
    /// Declares a list of strings. A scalar is accepted as a one-element list.
    void add_string_list(StringRef name, std::vector<std::string>& values, StringRef help);
    void add_number_list(StringRef name, std::vector<double>& values, Range range, StringRef unit,
                         StringRef help);
    void path(StringRef name, std::filesystem::path& value, StringRef help);

    template <class Config>
    void section(StringRef name, Config& config, StringRef help) {
        add({name, help, "section", [&config](const Node& node) { from_config(config).read(node); },
             [&config] { return from_config(config).write(); },
             [&config] { return from_config(config).describe(); }});
    }
    /// Declares a section that is disabled when absent, null or false. `true` enables it with its defaults.
    template <class Config>
    void add_optional_section(StringRef name, std::optional<Config>& config, StringRef help) {
        add({name, help, "section", [&config](const Node& node) { from_config(*config).read(node); },
             [&config] { return from_config(*config).write(); }, describe_defaults<Config>});
        const auto set_enabled = [&config](bool is_enabled) {
            if (!is_enabled) return config.reset();
            if (!config) config.emplace();
        };
        make_optional(name, [&config] { return config.has_value(); }, set_enabled);
    }
    /// Declares a list of sections. `make_default` returns the defaults for a given list index.
    template <class Config>
    void add_section_list(StringRef name, std::vector<Config>& configs, StringRef help,
                          std::type_identity_t<Config (*)(size_t)> make_default = nullptr) {
        const auto read = [&configs, name, make_default](const Node& node) {
            if (node.kind != Node::Kind::list) node.fail("'" + name + "' must be a list");
            configs.clear();
            for (const Node& item : node.items)
                from_config(
                    configs.emplace_back(make_default != nullptr ? make_default(configs.size()) : Config{}))
                    .read(item);
        };
        const auto write = [&configs] {
            Node list = Node::make_list();
            for (Config& config : configs) list.items.push_back(from_config(config).write());
            return list;
        };
        add({name, help, "list of sections", read, write, describe_defaults<Config>});
    }
    void add(Parameter parameter) { parameters_.push_back(std::move(parameter)); }

    /// Adds a validation rule. If `condition` is false after reading, `message` is reported at the key
    /// `name`.
    void rule(StringRef name, std::function<bool()> condition, StringRef message);
    /// Reads the already declared key `name` only if `accept` returns true for its node.
    void add_filter(StringRef name, std::function<bool(const Node&)> accept);
    /// Makes the already declared section `name` optional, like add_optional_section(); `is_enabled` tracks
    /// it.
    void make_optional(StringRef name, bool& is_enabled);
    /// Declares two mutually exclusive keys. Overriding one removes the other.
    void add_exclusive_keys(StringRef first, StringRef second) {
        exclusive_keys_.emplace_back(first, second);
    }

    /// Sets the values from `map`. Throws InputError for an unknown key or an invalid value.
    void read(const Node& map) const;
    Node write() const;
    std::vector<ParameterDoc> describe() const;
    bool has_key(StringRef name) const;

    const std::vector<SharedVariable>& get_imports() const { return imports_; }
    const std::vector<SharedVariable>& get_exports() const { return exports_; }
    /// Sets each imported variable that `sizes` names, without the checks of the system builder.
    void assign_imports(const Sizes& sizes) const;

    /// Returns the keys of an optional section, or std::nullopt if the section is disabled.
    static std::optional<Node> get_enabled_section(const Node& node);

private:
    struct NumberSpec {
        Range range;
        std::string unit;
        bool is_integer;

        std::string format_range() const;
        long double read(const Node& node, StringRef name) const;
    };
    struct Rule {
        std::string name;
        std::function<bool()> condition;
        std::string message;
    };

    template <class Config>
    static std::vector<ParameterDoc> describe_defaults() {
        Config config{};
        return from_config(config).describe();
    }
    void make_optional(StringRef name, const std::function<bool()>& is_enabled,
                       const std::function<void(bool)>& set_enabled);
    void add_number_parameter(StringRef name, const NumberSpec& kind, StringRef help,
                              const std::function<long double()>& get,
                              const std::function<void(long double)>& set);
    void add_choice_parameter(StringRef name, const std::vector<std::string>& names, StringRef help,
                              const std::function<size_t()>& get, const std::function<void(size_t)>& set);

    std::vector<Parameter> parameters_;
    std::vector<Rule> rules_;
    std::vector<std::pair<std::string, std::string>> exclusive_keys_;
    std::vector<SharedVariable> imports_, exports_;
};

/// Returns the current value of each variable.
Sizes to_sizes(const std::vector<SharedVariable>& variables);

}  // namespace nearsim
