// Any figure against any swept key.

const KEY_UNITS = {"": 1, B: 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, kB: 1e3, MB: 1e6, GB: 1e9, bit: 1, kbit: 1e3,
                   Mbit: 1e6, Hz: 1, kHz: 1e3, MHz: 1e6, GHz: 1e9, ps: 1e-3, ns: 1, us: 1e3, "µs": 1e3, ms: 1e6, s: 1e9};

/** Where a key's values lie along an axis: by size if all are quantities, else one after the other. */
function keyAxis(key, values) {
    const parts = values.map(text => text.replaceAll("_", "").match(/^([-+]?[\d.]+(?:e[-+]?\d+)?) *(\S*)$/i));
    const numbers = parts.map(part => (part ? Number(part[1]) * KEY_UNITS[part[2]] : NaN));
    const units = parts.map(part => part?.[2]);
    if (numbers.some(Number.isNaN) || (units.includes("") && units.some(Boolean))) {
        return {named: true, place: new Map(values.map((text, i) => [text, i])),
                layout: namedAxis(key === "name" ? "" : key, values.map(text => text || "–"))};
    }
    const unit = units[numbers.indexOf(numbers.reduce((least, value) => Math.min(least, value)))];
    const places = numbers.map(number => number / KEY_UNITS[unit]);
    const sorted = [...places].sort((a, b) => a - b);
    const [low, middle, high] = [sorted[0], sorted[sorted.length >> 1], sorted[sorted.length - 1]];
    const multiplies = low > 0 && high >= 4 * low && middle - low < 0.4 * (high - low);
    const title = unit ? `${key} (${unit})` : key;
    const ticks = values.length <= 12 ? {tickvals: places, ticktext: places.map(digits)} : {};
    return {place: new Map(values.map((text, i) => [text, places[i]])),
            layout: axis(multiplies ? `${title}, log scale` : title, {type: multiplies ? "log" : "linear", ...ticks})};
}

function plotAgainstKey(card, sweep, {figure, key, series, points}) {
    const along = keyAxis(key, sweep.valuesOf(key));
    const place = point => along.place.get(point.get(key) ?? "");
    const known = points.filter(point => typeof point.get(figure) === "number").sort((a, b) => place(a) - place(b));
    const scale = scaleFor(figure, known.map(point => point.get(figure)));
    const groups = (series ? sweep.valuesOf(series) : [""])
        .map(value => [value, known.filter(point => !series || (point.get(series) ?? "") === value)]);
    // Lines or bars would mislead where other keys put several points in one place.
    const single = groups.every(([, group]) => distinct(group.map(place)).length === group.length);
    const bars = single && along.named;
    const traces = groups.map(([value, group], index) => ({
        ...(bars ? {type: "bar"} : {mode: single && !sweep.sampled ? "lines+markers" : "markers"}),
        name: shortened(value || "–"), marker: {color: colour(index)},
        x: group.map(place), y: group.map(point => scale.of(point.get(figure))),
        error_y: {visible: sweep.seeds > 1, array: group.map(point => scale.of(point.get(`${figure}.std`)) ?? 0),
                  thickness: 1, color: bars ? "#1d2733" : colour(index)},
        hovertext: group.map(point => sweep.tell(point, [figure])),
        ...(bars && known.length <= 8 && {text: group.map(point => literal(shown(figure, point.get(figure)))),
                                          textposition: "outside", cliponaxis: false}),
    }));
    card.firstChild.textContent = capitalised(nameOf(figure)) + (key === "name" ? "" : ` against ${sweep.shortKey(key)}`);
    plot(card, traces, {
        height: 300, xaxis: along.layout, yaxis: spanningAxis(scale.title, traces.flatMap(trace => trace.y)),
        showlegend: Boolean(series), legend: {title: {text: series ? shortened(sweep.shortKey(series)) : ""}},
    });
}

function addKeyCharts(sweep) {
    if (sweep.keys.length === 0) return;
    add("h2", "", "Figures against swept keys");
    const row = add("div", "choices");
    const count = key => sweep.valuesOf(key).length;
    const byCount = [...sweep.shownKeys].sort((a, b) => count(b) - count(a));
    const few = byCount.filter(key => count(key) > 1 && count(key) <= COLOURS.length);
    const drawAll = () => {
        for (const [name, menu] of held) menu.parentNode.hidden = name === key.value || name === series.value;
        const points = sweep.done.filter(point => held.every(([name, menu]) =>
            menu.parentNode.hidden || menu.selectedIndex === 0 || (point.get(name) ?? "") === menu.value));
        for (const [card, menu] of charts) {
            plotAgainstKey(card, sweep, {figure: menu.value, key: key.value, points,
                                         series: series.value === key.value ? "" : series.value});
        }
    };
    const key = choice(row, "against", sweep.keys, byCount[0], drawAll);
    const series = choice(row, "a colour for each", ["", ...few], few.find(name => name !== key.value), drawAll);
    // With the other keys held at the best point's values, each line shows one key's effect.
    const anchor = sweep.sampled ? new Map() : sweep.points[sweep.front[0]] ?? sweep.done[0];
    const held = byCount.filter(name => count(name) > 1 && count(name) <= 100).map(name =>
        [name, choice(row, `${sweep.shortKey(name)} at`, ["(all)", ...sweep.valuesOf(name)], anchor.get(name), drawAll)]);
    const charts = sweep.headlines().slice(0, 4).map(figure => {
        const card = addCard("");
        return [card, choice(choices(card), "figure", sweep.figures, figure, drawAll)];
    });
    drawAll();
}
