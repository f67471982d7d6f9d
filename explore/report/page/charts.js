// plotly.js, in one style. It reads a little HTML in its strings, so all names pass through `literal`.

// Okabe and Ito's colours, which stay apart with colour blindness, then Tol's muted ones.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#332288", "#999933",
                 "#882255", "#44aa99", "#661100", "#888888"];
const colour = index => COLOURS[index % COLOURS.length];

function literal(text) {
    return String(text).replace(/[&<>%]/g, letter => `&#${letter.charCodeAt(0)};`);
}

function shortened(text, length = 40) {
    return literal(text.length > length ? `${text.slice(0, length - 1)}…` : text);
}

function tooltip(lines) {
    return lines.map(line => shortened(line, 90)).join("<br>");
}

function axis(title, more = {}) {
    return {title: {text: shortened(title, 70), standoff: 8}, automargin: true, gridcolor: "#e9edf1",
            zeroline: false, linecolor: "#b9c2cc", exponentformat: "SI", ...more};
}

/** Places 0, 1, 2… named by `labels`. plotly's own categories would merge equal labels, and parse some. */
function namedAxis(title, labels, more = {}) {
    const every = Math.ceil(labels.length / 40);
    const places = labels.map((_, i) => i).filter(i => i % every === 0);
    return axis(title, {tickvals: places, ticktext: places.map(i => shortened(labels[i])), showgrid: false, ...more});
}

/** Logarithmic where the values span more than a linear axis can show. */
function spanningAxis(title, values, more = {}) {
    const sorted = values.filter(value => value !== null).sort((a, b) => a - b);
    const span = sorted[0] > 0 ? sorted[sorted.length - 1] / sorted[0] : 1;
    if (span <= 10) return axis(title, {type: "linear", ...more});
    return axis(`${title}, log scale`, {type: "log", dtick: span < 2000 ? "D2" : 1, exponentformat: "power", ...more,
                                        ...(span < 2000 && {tickformat: sorted[0] < 1 ? "~g" : "~s"})});
}

/** Draws in `card`, in place of any chart there. */
function plot(card, traces, layout) {
    const area = card.querySelector(".chart") ?? card.appendChild(element("div", "chart"));
    const height = layout.height ?? 340;
    area.style.height = `${height}px`;
    const filename = card.querySelector("h3").textContent.toLowerCase().replace(/[^a-z0-9]+/g, "-");
    Plotly.newPlot(area, traces.map(trace => ({hoverinfo: "text", ...trace})), {
        font: {family: "system-ui, Helvetica, Arial, sans-serif", size: 12, color: "#1d2733"},
        margin: {l: 56, r: 16, t: 28, b: 44},
        colorway: COLOURS,
        hovermode: "closest",
        hoverlabel: {align: "left"},
        showlegend: traces.length > 1,
        ...layout,
        height,
        legend: {traceorder: "normal", ...layout.legend},
    }, {
        responsive: true,
        displaylogo: false,
        displayModeBar: true,
        modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
        toImageButtonOptions: {format: "svg", filename, width: null, height: null},
    });
}

/** A bar for each label, stacked from `parts`: [name, a value of `figure` for each label]. */
function plotBars(card, figure, labels, parts) {
    const totals = labels.map((_, i) => parts.reduce((sum, [, values]) => sum + (values[i] ?? 0), 0));
    const scale = scaleFor(figure, totals);
    // The parts of a bar cannot be seen beside one that is far longer.
    const shares = parts.length > 2 && Math.max(...totals) > 30 * Math.min(...totals.filter(Boolean));
    const length = (value, i) => (shares ? 100 * (value / totals[i] || 0) : scale.of(value));
    const traces = parts.map(([name, values]) => ({
        type: "bar", orientation: "h", name: shortened(name), y: labels.map((_, i) => i), x: values.map(length),
        hovertext: values.map((value, i) => tooltip([labels[i], `${name}: ${shown(figure, value)}`])),
    }));
    const annotations = totals.map((total, i) => ({
        x: length(total, i), y: i, xanchor: "left", showarrow: false,
        text: literal(parts.some(([, values]) => typeof values[i] === "number") ? shown(figure, total) : "–"),
    }));
    plot(card, traces, {
        barmode: "stack", annotations, height: Math.max(90 + 26 * labels.length, 80 + 20 * parts.length, 190),
        xaxis: shares ? axis(`share of the ${nameOf(figure)} (%)`, {tickvals: [0, 25, 50, 75, 100]})
                      : axis(scale.title, {rangemode: "tozero"}),
        yaxis: namedAxis("", labels, {autorange: "reversed", ticks: "outside", tickcolor: "white"}),
    });
}

/** `cells[row][column]` are in %, or null. `label` gives a cell's own text, and `tell` its tooltip. */
function plotHeatMap(card, {classes, cells, label, tell, titles, range}) {
    const [low, high] = range;
    const annotations = classes.length > 16 ? [] : cells.flatMap((row, y) => row.map((value, x) => ({
        x, y, text: literal(label(y, x)), showarrow: false,
        font: {size: 11, color: value - low > 0.55 * (high - low) ? "white" : "#1d2733"},
    }))).filter(annotation => annotation.text);
    plot(card, [{
        type: "heatmap", z: cells, zmin: low, zmax: high, xgap: 1, ygap: 1, hoverongaps: false,
        colorscale: [[0, "#f3f8fc"], [0.5, "#6baed6"], [1, "#08306b"]],
        colorbar: {title: {text: literal(titles.colour), side: "right"}, thickness: 12, outlinewidth: 0},
        hovertext: cells.map((row, y) => row.map((_, x) => tooltip(tell(y, x)))),
    }], {
        height: 440, annotations,
        xaxis: namedAxis(titles.x, classes), yaxis: namedAxis(titles.y, classes, {autorange: "reversed"}),
    });
}
