#include "nearsim/core/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>
#include "nearsim/core/file.h"

namespace nearsim {
namespace {

constexpr size_t max_yaml_bytes = 1 << 20;
constexpr size_t max_expanded_bytes = 16 << 20;
constexpr size_t max_yaml_nodes = 100'000;
constexpr size_t max_map_keys = 4096;
constexpr size_t max_yaml_depth = 32;

/// Converts alternating key and value items into a map, and applies `<<` merge keys.
void build_map(Node& map) {
    std::vector<Node> items = std::exchange(map.items, {});
    const auto put = [&](const std::string& key, Node value) -> Node& {
        if (map.keys.size() == max_map_keys) map.fail(fmt::format("more than {} keys", max_map_keys));
        return map.put(key, std::move(value));
    };
    for (size_t i = 0; i + 1 < items.size(); i += 2) {
        const Node& key = items[i];
        if (key.kind != Node::Kind::scalar) key.fail("a key must be a scalar; quote it");
        if (const Node* first = map.find(key.text))
            key.fail(fmt::format("duplicate key '{:.100}', first defined at {}", key.text,
                                 first->location.to_string()));
        put(key.text, std::move(items[i + 1])).location = key.location;
    }
    if (map.find("<<") == nullptr) return;
    const Node merged = map.extract("<<");
    for (const Node& source : merged.kind == Node::Kind::list ? merged.items : std::vector{merged}) {
        if (source.kind != Node::Kind::map) source.fail("'<<' takes a map or a list of maps");
        for (size_t i = 0; i < source.keys.size(); ++i) {
            if (map.find(source.keys[i]) == nullptr) put(source.keys[i], source.items[i]);
        }
    }
}

/// Builds nodes during parsing, so that exceeding a limit stops the parser early. yaml-cpp's LoadAll() also
/// loops forever on a stray comma.
class NodeBuilder : public YAML::EventHandler {
public:
    explicit NodeBuilder(SourceLocation origin) : origin_(std::move(origin)) { document.location = origin_; }

    Node make_node(const YAML::Mark& mark, Node::Kind kind = Node::Kind::null) const {
        Node node;
        node.kind = kind;
        node.location = origin_;
        if (origin_.line > 0) node.location.line = std::max(mark.line, 0) + 1;
        return node;
    }

    Node document;

private:
    using Mark = const YAML::Mark&;
    using StringRef = const std::string&;
    using Anchor = YAML::anchor_t;

    /// A list or map that is still being parsed. Until it ends, a map's keys are stored among its items.
    struct OpenContainer {
        Node node;
        Anchor anchor;
    };

    void OnDocumentStart(Mark mark) override {
        if (std::exchange(document_start_, mark.pos) == mark.pos)
            make_node(mark).fail("not valid YAML: a stray comma");
        anchors_.clear();
    }
    void OnDocumentEnd() override {}
    void OnNull(Mark mark, Anchor anchor) override { add(count_and_copy(make_node(mark)), anchor); }
    void OnScalar(Mark mark, StringRef /*tag*/, Anchor anchor, StringRef value) override {
        Node node = make_node(mark, Node::Kind::scalar);
        node.text = value;
        add(count_and_copy(node), anchor);
    }
    void OnAlias(Mark mark, Anchor anchor) override {
        if (!anchors_.contains(anchor))
            make_node(mark).fail("recursive alias: an alias refers to an enclosing anchor");
        add(count_and_copy(anchors_.at(anchor)), YAML::NullAnchor);
    }
    void OnSequenceStart(Mark mark, StringRef /*tag*/, Anchor anchor,
                         YAML::EmitterStyle::value /*style*/) override {
        open_containers_.push_back({count_and_copy(make_node(mark, Node::Kind::list)), anchor});
    }
    void OnMapStart(Mark mark, StringRef /*tag*/, Anchor anchor,
                    YAML::EmitterStyle::value /*style*/) override {
        open_containers_.push_back({count_and_copy(make_node(mark, Node::Kind::map)), anchor});
    }
    void OnSequenceEnd() override { close_container(); }
    void OnMapEnd() override { close_container(); }

    void close_container() {
        OpenContainer container = std::move(open_containers_.back());
        open_containers_.pop_back();
        if (container.node.kind == Node::Kind::map) build_map(container.node);
        add(std::move(container.node), container.anchor);
    }

    void add(Node node, Anchor anchor) {
        if (anchor != YAML::NullAnchor) anchors_[anchor] = count_and_copy(node);
        if (!open_containers_.empty()) return open_containers_.back().node.items.push_back(std::move(node));
        if (node.kind == Node::Kind::null) return;
        if (document.kind != Node::Kind::null) node.fail("a second YAML document starts here");
        document = std::move(node);
    }

    Node count_and_copy(const Node& node) {
        count_nodes(node, open_containers_.size());
        return node;
    }

    void count_nodes(const Node& node, size_t depth) {
        if (depth > max_yaml_depth) node.fail(fmt::format("nested deeper than {} levels", max_yaml_depth));
        node_count_ += 1 + node.keys.size();
        byte_count_ += node.text.size();
        for (const std::string& key : node.keys) byte_count_ += key.size();
        if (node_count_ > max_yaml_nodes || byte_count_ > max_expanded_bytes)
            node.fail(fmt::format("more than {} values or 16 MiB after alias expansion", max_yaml_nodes));
        for (const Node& item : node.items) count_nodes(item, depth + 1);
    }

    SourceLocation origin_;
    std::vector<OpenContainer> open_containers_;
    std::map<Anchor, Node> anchors_;
    int document_start_ = -1;
    size_t node_count_ = 0;
    size_t byte_count_ = 0;
};

void emit(YAML::Emitter& out, const Node& node) {
    const auto is_scalar = [](const Node& item) { return item.kind == Node::Kind::scalar; };
    switch (node.kind) {
        case Node::Kind::null:
            out << YAML::Null;
            break;
        case Node::Kind::scalar:
            out << node.text;
            break;
        case Node::Kind::list:
            if (std::all_of(node.items.begin(), node.items.end(), is_scalar)) out << YAML::Flow;
            out << YAML::BeginSeq;
            for (const Node& item : node.items) emit(out, item);
            out << YAML::EndSeq;
            break;
        case Node::Kind::map:
            if (node.keys.empty()) out << YAML::Flow;
            out << YAML::BeginMap;
            for (size_t i = 0; i < node.keys.size(); ++i) {
                out << YAML::Key << node.keys[i] << YAML::Value;
                emit(out, node.items[i]);
            }
            out << YAML::EndMap;
    }
}

}  // namespace

Node parse_yaml(const std::string& text, const SourceLocation& origin) {
    // YAML treats a lone CR as a line break, but yaml-cpp does not.
    std::string lines = text;
    if (!text.contains('\n')) std::ranges::replace(lines, '\r', '\n');
    std::istringstream stream(lines);
    NodeBuilder builder(origin);
    try {
        for (YAML::Parser parser(stream); parser.HandleNextDocument(builder);) continue;
    } catch (const YAML::Exception& error) {
        const bool has_invalid_whitespace = lines.contains("\n\t") || text.contains("\xC2\xA0");
        builder.make_node(error.mark)
            .fail("not valid YAML: " + error.msg +
                  (has_invalid_whitespace ? "; use plain spaces, not tabs or no-break spaces" : ""));
    }
    return std::move(builder.document);
}

Node load_yaml(const std::filesystem::path& file, int layer) {
    const std::string text = read_file(file, max_yaml_bytes);
    return parse_yaml(text, {file.string(), 1, std::filesystem::absolute(file).parent_path(), layer});
}

std::string to_yaml(const Node& node) {
    YAML::Emitter out;
    emit(out, node);
    return std::string(out.c_str()) + "\n";
}

}  // namespace nearsim
