// One figure against another, with the Pareto front.

/** 1 if less of the figure is better, else -1. */
function costSign(sweep, figure) {
    const objective = sweep.objectives.find(goal => goal.figure === figure);
    if (objective) return objective.direction === "min" ? 1 : -1;
    const constraint = sweep.constraints.find(goal => goal.figure === figure && goal.relation !== "==");
    if (constraint) return constraint.relation.startsWith("<") ? 1 : -1;
    return /accuracy|recall|r2$|valid|_per_s$|bandwidth|utilisation|hit_rate|speedup|ratio|crossbar_share/.test(figure) ? -1 : 1;
}

function frontOfTwo(sweep, points, x, y) {
    const [across, up] = [x, y].map(figure => {
        const sign = costSign(sweep, figure);
        return point => sign * point.get(figure);
    });
    const front = [];
    for (const point of [...points].sort((a, b) => across(a) - across(b) || up(a) - up(b))) {
        if (front.length === 0 || up(point) < up(front[front.length - 1])) front.push(point);
    }
    return front;
}

function plotPareto(card, sweep, best, x, y) {
    const points = sweep.done.filter(point => [x, y].every(figure => typeof point.get(figure) === "number"));
    const [across, up] = [x, y].map(figure => scaleFor(figure, points.map(point => point.get(figure))));
    const feasible = points.filter(point => point.get("feasible") !== false);
    const trace = (name, chosen, style) => ({
        name, mode: "markers", x: chosen.map(point => across.of(point.get(x))), y: chosen.map(point => up.of(point.get(y))),
        hovertext: chosen.map(point => sweep.tell(point, [x, y])), ...style,
    });
    const all = trace("", points);
    const traces = [
        trace("infeasible", points.filter(point => point.get("feasible") === false), {marker: {color: "#a9b3bf", symbol: "circle-open", size: 6}}),
        trace(sweep.constraints.length > 0 ? "feasible" : "points", feasible, {marker: {color: colour(4), size: 7}}),
        trace("front of these two figures", frontOfTwo(sweep, feasible, x, y),
              {mode: "lines", line: {color: colour(0), width: 1.5, shape: "hv"}, hoverinfo: "skip",
               showlegend: sweep.objectives.length !== 2 || sweep.objectives.some(goal => ![x, y].includes(goal.figure))}),
        trace("Pareto front", sweep.objectives.length > 1 ? points.filter(point => point.get("pareto")) : [], {marker: {color: colour(0), size: 9}}),
        trace("best", points.filter(point => point === best), {marker: {color: colour(3), symbol: "star", size: 16}}),
    ].filter(each => each.x.length > (each.mode === "lines" ? 1 : 0));
    if (points.length <= 8) {
        traces.push({...all, mode: "markers+text", marker: {size: 16, opacity: 0},
                     text: points.map(point => shortened(sweep.settings(point).join(", "))),
                     textposition: "top center", cliponaxis: false, showlegend: false, hoverinfo: "skip"});
    }
    const limits = (figure, scale, values, along, over) => sweep.constraints
        .filter(goal => goal.figure === figure).map(goal => scale.of(goal.bound))
        .filter(bound => values.some(value => value <= bound) && values.some(value => value >= bound))
        .map(bound => ({type: "line", line: {color: "#5b6877", width: 1, dash: "dash"}, [`${over}ref`]: "paper",
                        [`${along}0`]: bound, [`${along}1`]: bound, [`${over}0`]: 0, [`${over}1`]: 1}));
    plot(card, traces, {
        height: 400, showlegend: true, xaxis: spanningAxis(across.title, all.x), yaxis: spanningAxis(up.title, all.y),
        shapes: [...limits(x, across, all.x, "x", "y"), ...limits(y, up, all.y, "y", "x")],
    });
}

function addParetoChart(sweep, best) {
    const card = addCard("Pareto front", {wide: true});
    const [first, second] = sweep.headlines();
    const row = choices(card);
    const draw = () => plotPareto(card, sweep, best, x.value, y.value);
    const y = choice(row, "show", sweep.figures, first, draw);
    const x = choice(row, "against", sweep.figures, second, draw);
    draw();
}
