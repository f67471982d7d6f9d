#include "nearsim/testbench/paap/options.h"

namespace nearsim {

void PaapOptions::DistillationOptions::declare(Parameters& parameters) {
    parameters.choice("loss", loss, {"cross_entropy", "squares"},
                      "Distillation loss: cross-entropy against the teacher's softmax, or squared error "
                      "against its scores; model.recipe=textbook selects squares");
    parameters.number("rows_per_feature", rows_per_feature, {0, 16}, "",
                      "Crossbar rows that partition the range of each feature; 0 selects "
                      "clamp(256 / features, 1, 12); model.recipe=textbook selects 1");
    parameters.number("sharpness", sharpness, {0.01, 1000}, "",
                      "Inverse softmax temperature, applied to the teacher's standardised scores");
    parameters.number("l2", l2, {0, 1000}, "", "L2 regularisation: adds l2 * sum(weight^2) / 2 to the loss");
    parameters.number("steps", max_iterations, {1, 100000}, "", "Maximum number of L-BFGS iterations");
    parameters.number("samples", max_samples, {1, 1e9}, "",
                      "Maximum number of training samples for distillation");
}

void PaapOptions::CalibrationOptions::declare(Parameters& parameters) {
    parameters.number("samples", samples, {1, 65536}, "",
                      "Number of training samples that calibrate the crossbar; stored in a saved model");
    parameters.number("adc_range", adc_range, {0.01, 100}, "",
                      "ADC full scale, as a fraction of the maximum measured current");
    parameters.flag("trim", trim, "Correct the bias by the mean measured error");
}

void PaapOptions::Gate::declare(Parameters& parameters) {
    parameters.choice("rule", rule, {"budget", "share"},
                      "Whether gate.budget or gate.share determines the predictor threshold");
    parameters.number("budget", budget, {0, 1}, "", "Maximum held-out accuracy loss relative to the teacher");
    parameters.number("share", share, {0, 1}, "", "Fraction of held-out samples routed to the crossbar");
    parameters.number(
        "held_out", held_out, {1, 1e9}, "",
        "Number of held-out samples after which 5-fold cross-validation starts no further fold");
}

void PaapOptions::BaselineOptions::declare(Parameters& parameters) {
    parameters.section("int8", int8, "The hardware of the INT8 baseline");
    parameters.section("binary", binary, "The hardware of the binary baseline");
}

void PaapOptions::declare(Parameters& parameters) {
    parameters.section("distillation", distillation,
                       "Distillation of the crossbar model from the INT8 classifier");
    parameters.section("calibration", calibration, "Calibration of the programmed crossbar");
    parameters.section("gate", gate, "Selection of the predictor threshold");
    parameters.add_optional_section(
        "baselines", baselines,
        "Digital baseline classifiers, simulated after the main run on separate hardware");
}

}  // namespace nearsim
