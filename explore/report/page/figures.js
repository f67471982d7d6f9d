// Names and units of figures. A figure's unit is in its name.

const prefixed = (unit, prefixes, first = 1) => prefixes.map((prefix, i) => [prefix + unit, first * 1000 ** i]);

/** A pattern for the name, the part of the name that only tells the unit, and [unit, size] from small to large. */
const UNITS = [
    [/_pj$/, "_pj", prefixed("J", ["f", "p", "n", "µ", "m", ""], 1e-3)],
    [/_ns$/, "_ns", prefixed("s", ["n", "µ", "m", ""])],
    [/_mw$/, "_mw", prefixed("W", ["n", "µ", "m", ""], 1e-6)],
    [/_mm2$/, "_mm2", [["mm²", 1]]],
    [/_mhz$/, "_mhz", [["MHz", 1]]],
    [/_gb_s$/, "_gb_s", [["GB/s", 1]]],
    [/_mb$/, "_mb", [["MB", 1]]],
    [/_percent$/, "_percent", [["%", 1]]],
    [/_per_s$/, "_per_s", prefixed("/s", ["", "k", "M", "G"])],
    [/_s$/, "_s", prefixed("s", ["µ", "m", ""], 1e-6)],
    [/model_bits$|memory_bits\./, "_bits", prefixed("bit", ["", "k", "M", "G"])],
    [/_bytes$/, "_bytes", ["B", "KiB", "MiB", "GiB"].map((unit, i) => [unit, 1024 ** i])],
    [/(accuracy|recall|utilisation|_fraction|_share|_rate|share_of)(?!.*(ratio|\.))/, "", [["%", 0.01]]],
];

const HEADLINES = ["metrics.accuracy", "metrics.recall", "metrics.r2", "energy_pj", "time_ns", "area_mm2", "cycles",
                   "metrics.model_bits", "metrics.bandwidth_gb_s", "host.simulate_s"];

function unitsOf(figure) {
    const [, suffix, units] = UNITS.find(([pattern]) => pattern.test(figure.replace(/\.std$/, ""))) ?? [];
    return {suffix: suffix ?? "", units: units ?? [["", 1]]};
}

function nameOf(figure) {
    const {suffix} = unitsOf(figure);
    const bare = figure.endsWith(suffix) ? figure.slice(0, figure.length - suffix.length) : figure;
    const words = bare.replace(/^(metrics|counters|blocks)\./, "").replaceAll(".", ": ").replaceAll("_", " ");
    return {model: "model size", r2: "R²", mse: "MSE", ape: "APE"}[words] ?? words;
}

function digits(value) {
    const plain = value === 0 || Math.abs(value) >= 1e-4;
    if (Math.abs(value) >= 1e4) return value.toLocaleString("en-US", {maximumFractionDigits: 0});
    return plain ? String(Number(value.toPrecision(4))) : value.toExponential(2);
}

/** The unit that suits these values of a figure: `of` converts to it, and `title` is for an axis. */
function scaleFor(figure, values) {
    const largest = values.reduce((most, value) => Math.max(most, Math.abs(value ?? 0)), 0);
    const {units} = unitsOf(figure);
    const [unit, size] = units.filter(([, least]) => least <= (largest || 1)).pop() ?? units[0];
    return {
        unit,
        of: value => (typeof value === "number" ? value / size : null),
        title: unit ? `${nameOf(figure)} (${unit})` : nameOf(figure),
    };
}

function shown(figure, value, deviation) {
    if (typeof value !== "number") return value === null || value === undefined || value === "" ? "–" : String(value);
    const {unit, of} = scaleFor(figure, [value]);
    const spread = deviation ? ` ± ${Number(of(deviation).toPrecision(2))}` : "";
    return digits(of(value)) + (unit === "%" || unit === "" ? unit : ` ${unit}`) + spread;
}

/** The plain values of a summary, by dotted name. */
function flatten(object, prefix = "", flat = new Map()) {
    for (const [key, value] of Object.entries(object ?? {})) {
        if (Array.isArray(value) || ["version", "price_sources", "action_prices"].includes(key)) continue;
        if (value !== null && typeof value === "object") flatten(value, `${prefix}${key}.`, flat);
        else flat.set(prefix + key, value);
    }
    return flat;
}

function capitalised(text) {
    return text.charAt(0).toUpperCase() + text.slice(1);
}
