// pipeline: knn_frames
#include <nlohmann/json.hpp>

#include "nearsim/testbench/knn/hardware.h"
#include "nearsim/testbench/knn/series/series.h"
#include "nearsim/testbench/results/result_folder.h"
#include "nearsim/testbench/system/driver.h"

namespace nearsim {
namespace {

/// Matches each frame of a sequence against the previous frame.
class FramesWorkload : public KnnSeries {
public:
    void declare(Parameters& parameters) override {
        declare_k(parameters);
        parameters.section("data", data_, "Input frames and quantisation range");
    }
    void load() override;
    Footprint prepare(Sizes& sizes) override;
    void drive(Driver& driver) override {
        for (size_t frame = 1; frame < frames_.size(); ++frame)
            run_search(driver, frames_[frame - 1], frames_[frame]);
    }
    void write(ResultFiles& files) const override;
    void score(const Engine& engine, Json& report) override;

private:
    struct Data {
        std::vector<DataSource> frames;
        std::optional<QuantisationRange> range;

        void declare(Parameters& parameters) {
            parameters.add_section_list("frames", frames,
                                        "Point clouds in time order; by default four generated LiDAR frames",
                                        [](size_t frame_index) {
                                            DataSource frame;
                                            frame.default_frame = frame_index;
                                            return frame;
                                        });
            parameters.add_optional_section("range", range,
                                            "Bounding box for quantisation; by default that of all frames");
            parameters.rule("frames", [this] { return frames.size() != 1; }, "must list at least two frames");
        }
    };

    Data data_;
    std::vector<PointSet> frames_;
    double scale_ = 1;
};

void FramesWorkload::load() {
    std::vector<DataSource> sources = data_.frames;
    for (size_t frame = 0; data_.frames.empty() && frame < 4; ++frame)
        sources.emplace_back().generator = Generator{LidarOptions{.frame = frame}};
    const Node& location = setting.keys.nearest("data.frames");
    for (const DataSource& source : sources) {
        if (!source.is_given())
            location.fail(fmt::format("frame {} requires 'path' or 'generate'", frames_.size()));
        PointSet& frame = frames_.emplace_back(PointSet::from_dataset(source.load(setting.seed)));
        const size_t dimensions = frames_.front().values.columns;
        if (frame.values.columns != dimensions) {
            location.fail(fmt::format("frame {} has {} dimensions, but frame 0 has {}", frames_.size() - 1,
                                      frame.values.columns, dimensions));
        }
        require_same_column_order(frames_.front().source.feature_names, frame.source.feature_names, location);
        if (frames_.size() > 1)
            check_neighbor_count(setting, k_, frames_[frames_.size() - 2].size(), frame.size());
    }
}

Workload::Footprint FramesWorkload::prepare(Sizes& sizes) {
    Extent extent;
    size_t max_frame_points = 0;
    for (const PointSet& frame : frames_) {
        extent.include_points(frame.values);
        max_frame_points = std::max(max_frame_points, frame.size());
    }
    jobs_.configure_sizes({k_, extent.low.size(), max_frame_points, max_frame_points}, sizes);
    const Quantiser quantiser = make_quantiser(extent, data_.range, jobs_.get_shape().bits, setting);
    scale_ = quantiser.get_scale();
    for (PointSet& frame : frames_) jobs_.update_widths(frame.quantised = quantiser.apply(frame.values));
    return jobs_.plan_memory();
}

void FramesWorkload::write(ResultFiles& files) const {
    OutputFile table = files.open("frames.csv");
    table.print("frame,references,queries,cycles,time_ns,energy_pj\n");
    for (size_t frame = 1; const SearchRecord& record : searches_) {
        table.print("{},{},{},{},{},{:.12g}\n", frame, record.references->size(), record.queries->size(),
                    record.cycles, record.time_ns, record.energy_pj);
        ResultFiles frame_files = files.with_tag(std::to_string(frame++));
        write_neighbors(frame_files, *record.references, *record.queries, record.results);
    }
    table.close();
}

void FramesWorkload::score(const Engine& engine, Json& report) {
    score_searches(engine, "frame", report);
    double time_ns = 0;
    double energy_pj = 0;
    size_t dropped = 0;
    for (const SearchRecord& record : searches_) {
        time_ns += record.time_ns;
        energy_pj += record.energy_pj;
    }
    for (const PointSet& frame : frames_) dropped += frame.source.dropped_count;
    const auto search_count = static_cast<double>(searches_.size());
    report["metrics"].update({{"frames_per_second", 1e9 * search_count / time_ns},
                              {"energy_per_frame_pj", energy_pj / search_count}});
    report["data"] = {
        {"frames", frames_.size()}, {"dropped_points", dropped}, {"quantisation_scale", scale_}};
}

const Registry<Pipeline> frames_pipeline(
    {"knn_frames", "A sequence of frames on a kNN engine, each matched against the previous frame",
     "knn_controller", std::make_unique<FramesWorkload>, std::make_unique<KnnHardware>});

}  // namespace
}  // namespace nearsim
