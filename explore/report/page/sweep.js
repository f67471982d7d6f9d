// The report of a sweep.

const MOST_BARS = 16;
const MOST_ROWS = 500;

/** The points as maps from columns to cells, with the mean of each one's host figures. */
class Sweep {
    constructor(stored) {
        Object.assign(this, stored);
        const maps = ({columns, rows}) => rows.map(row => new Map(columns.map((name, i) => [name, row[i] ?? null])));
        const onHost = stored.host.columns.filter(name => name.startsWith("host."));
        this.points = maps(stored.points);
        for (const run of maps(stored.host)) {
            const point = this.points[run.get("point")];
            for (const name of onHost.filter(each => typeof run.get(each) === "number")) {
                point.set(name, (point.get(name) ?? 0) + run.get(name) / Math.max(this.seeds, 1));
            }
        }
        this.done = this.points.filter(point => point.get("status") === "ok");
        this.figures = [...stored.points.columns, ...onHost].filter(name =>
            name !== "point" && !name.endsWith(".std") && this.done.some(point => typeof point.get(name) === "number"));
        // A name stands for the other keys of its point.
        this.shownKeys = this.keys.filter(key => !this.keys.includes("name") || key === "name" ||
            this.valuesOf(key).length > this.valuesOf("name").length || this.variesWithinName(key));
    }

    valuesOf(key) {
        return distinct(this.done.map(point => point.get(key) ?? ""));
    }

    variesWithinName(key) {
        return distinct(this.done.map(point => JSON.stringify([point.get("name"), point.get(key)]))).length >
               this.valuesOf("name").length;
    }

    /** The goals' figures, then the usual ones; those that vary come first. */
    headlines() {
        const named = [...this.objectives, ...this.constraints].map(goal => goal.figure);
        const usual = distinct([...named, ...HEADLINES, "host.prepare_s", "host.load_s", "host.peak_memory_mb"])
            .filter(name => this.figures.includes(name) && !(name.startsWith("host.") && this.valuesOf("cycles").some(Boolean)));
        const varies = name => this.valuesOf(name).length > 1;
        return [...usual.filter(varies), ...usual.filter(name => !varies(name))];
    }

    /** The last part of a key, if that tells it from the others. */
    shortKey(key) {
        const last = each => each.split(".").pop();
        return this.keys.filter(other => last(other) === last(key)).length > 1 ? key : last(key);
    }

    settings(point) {
        return this.shownKeys.filter(key => point.get(key) !== null)
            .map(key => (key === "name" ? point.get(key) : `${this.shortKey(key)} ${point.get(key)}`));
    }

    cell(point, figure) {
        return shown(figure, point.get(figure), point.get(`${figure}.std`));
    }

    tell(point, figures) {
        return tooltip([`point ${point.get("point")}`, ...this.settings(point),
                        ...figures.map(figure => `${nameOf(figure)}: ${this.cell(point, figure)}`)]);
    }

    goalText() {
        const signs = {">=": "≥", "<=": "≤", "==": "="};
        const aims = this.objectives.map(({figure, direction}) => `${direction === "min" ? "least" : "most"} ${nameOf(figure)}`);
        const bounds = this.constraints.map(({figure, relation, bound}) =>
            `${nameOf(figure)} ${signs[relation] ?? relation} ${shown(figure, bound)}`);
        return [aims.join(", "), bounds.join(" and ")].filter(Boolean).join(", with ");
    }
}

function addPointTable(sweep, title, points) {
    const figures = sweep.headlines().slice(0, 6);
    const standing = point => (point.get("pareto") ? "Pareto front" : point.get("feasible") === false ? "infeasible" : "–");
    const rows = points.slice(0, MOST_ROWS).map(point => [
        String(point.get("point")), ...sweep.shownKeys.map(key => point.get(key) ?? "–"),
        ...figures.map(figure => sweep.cell(point, figure)), standing(point)]);
    const note = points.length > MOST_ROWS ? `The first ${MOST_ROWS} of ${points.length}; sweep.csv has all.` : "";
    addCard(title, {wide: true, note}).append(
        table(["point", ...sweep.shownKeys.map(key => sweep.shortKey(key)), ...figures.map(nameOf), "standing"], rows));
}

function addTroubles(sweep) {
    const troubled = sweep.points.filter(point => point.get("status") !== "ok" || point.get("warnings"));
    if (troubled.length === 0) return;
    const rows = troubled.slice(0, MOST_ROWS).map(point => [String(point.get("point")), sweep.settings(point).join(", "),
        point.get("status") === "ok" ? "warning" : point.get("status"), point.get("message") || point.get("warnings")]);
    addCard("Failures and warnings", {wide: true}).append(table(["point", "keys", "status", "message"], rows));
}

function addSweepTiles(sweep, best) {
    const tiles = [["points", sweep.done.length === sweep.points.length ? digits(sweep.done.length)
                                                                        : `${sweep.done.length} of ${sweep.points.length} ran`]];
    if (sweep.constraints.length > 0) tiles.push(["feasible", digits(sweep.done.filter(point => point.get("feasible")).length)]);
    if (sweep.objectives.length > 1) tiles.push(["on the Pareto front", digits(sweep.front.length)]);
    for (const figure of best ? sweep.headlines().slice(0, 4) : []) {
        tiles.push([`best: ${nameOf(figure)}`, shown(figure, best.get(figure))]);
    }
    addTiles(tiles);
}

function showSweep(stored, presets) {
    const sweep = new Sweep(stored);
    const front = sweep.front.map(index => sweep.points[index]);
    addHeader(sweep.title, [
        `A nearsim sweep over ${sweep.shownKeys.map(key => (key === "name" ? "named points" : sweep.shortKey(key))).join(", ") || "seeds"}.`,
        sweep.seeds > 1 ? `Means and standard deviations of ${sweep.seeds} seeds.` : "",
        sweep.goalText() && `Goal: ${sweep.goalText()}.`,
        front.length > 0 ? `Best: ${sweep.settings(front[0]).join(", ")}.` : "",
    ].join(" "));
    addSweepTiles(sweep, front[0]);
    if (sweep.done.length > 0) {
        addParetoChart(sweep, front[0]);
        addKeyCharts(sweep);
        const few = sweep.done.length <= MOST_BARS;
        const split = (few || front.length === 0 ? sweep.done : front).slice(0, MOST_BARS);
        add("h2", "", "Points");
        addBlockStacks(split.map(point => (few ? sweep.settings(point).join(", ") : "") || `point ${point.get("point")}`), split,
                       few ? "" : `The first points of the ${front.length > 0 ? "Pareto front" : "sweep"}.`);
        addPointTable(sweep, front.length > 0 ? "Points, best first" : "Points",
                      distinct([...front, ...sweep.done.filter(point => point.get("feasible")), ...sweep.done]));
    }
    addTroubles(sweep);
    const hasDram = sweep.figures.some(figure => figure.endsWith(".actions.read_burst"));
    addSources([...Object.entries(sweep.price_sources), ...presetSources(presets, () => hasDram)]);
}
