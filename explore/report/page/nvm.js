// Learning within a non-volatile memory: the pairs of classes, and the classes one after another.

/** The rows of a CSV file that nearsim wrote, as objects. */
function csvRows(text) {
    const lines = [[]];
    for (const [, quoted, plain, end] of `${text.trimEnd()}\n`.matchAll(/(?:"((?:[^"]|"")*)"|([^,\r\n]*))(,|\r?\n)/g)) {
        lines[lines.length - 1].push((quoted?.replaceAll('""', '"') ?? plain).replace(/^'(?=[-=+@\t\r].)/, ""));
        if (end !== ",") lines.push([]);
    }
    return lines.slice(1, -1).map(cells => Object.fromEntries(lines[0].map((name, i) => [name, cells[i]])));
}

const policyOf = row => `${row.storage}, ${row.bits} bits, k = ${row.k}`;
const capacityOf = row => shown("capacity_bytes", Number(row.capacity_bytes));
const accuracyOf = row => shown("accuracy", Number(row.accuracy_mean), Number(row.accuracy_std));

function groupsOf(rows, nameOfRow) {
    const groups = new Map(rows.map(row => [nameOfRow(row), []]));
    for (const row of rows) groups.get(nameOfRow(row)).push(row);
    return groups;
}

/** A card with a menu of `groups`, of which `draw` shows one. */
function addChosenGroup(title, label, groups, draw, note) {
    const card = addCard(title, {note});
    const redraw = () => draw(card, groups.get(menu.value));
    const menu = choice(choices(card), label, [...groups.keys()], undefined, redraw);
    redraw();
}

function plotPairs(card, rows) {
    const classes = distinct(rows.flatMap(row => [row.first_class, row.second_class]));
    const grid = classes.map(() => classes.map(() => null));
    for (const row of rows) {
        const [first, second] = [classes.indexOf(row.first_class), classes.indexOf(row.second_class)];
        grid[first][second] = grid[second][first] = row;
    }
    const cells = grid.map(line => line.map(row => row && 100 * row.accuracy_mean));
    plotHeatMap(card, {
        classes, cells, range: [rows.reduce((least, row) => Math.min(least, 100 * row.accuracy_mean), 99), 100],
        titles: {x: "class", y: "class", colour: "accuracy (%)"},
        label: (y, x) => cells[y][x]?.toFixed(1) ?? "",
        tell: (y, x) => (grid[y][x] ? [`${classes[y]} against ${classes[x]}`, `accuracy: ${accuracyOf(grid[y][x])}`] : []),
    });
}

function addPairs(rows) {
    addChosenGroup("Accuracy of each pair of classes", "stored",
                   groupsOf(rows, row => `${row.sample_size} of each class, ${policyOf(row)}`), plotPairs);
    const traces = [...groupsOf(rows, policyOf)].flatMap(([policy, ofPolicy], index) => {
        const sizes = [...groupsOf(ofPolicy, row => row.sample_size)];
        const curve = (name, dash, reduce) => {
            const values = sizes.map(([, pairs]) => reduce(pairs.map(row => Number(row.accuracy_mean))));
            return {name: shortened(`${name}: ${policy}`, 60), mode: "lines+markers", line: {color: colour(index), dash},
                    x: sizes.map(([size]) => Number(size)), y: values.map(value => 100 * value),
                    hovertext: values.map((value, i) => tooltip([`${sizes[i][0]} examples`, `${name}: ${shown("accuracy", value)}`]))};
        };
        return [curve("mean", "solid", values => values.reduce((sum, value) => sum + value) / values.length),
                curve("hardest pair", "dot", values => values.reduce((least, value) => Math.min(least, value)))];
    });
    plot(addCard("Accuracy against sample size"), traces, {
        height: 470, legend: {orientation: "h", y: -0.15},
        xaxis: spanningAxis("examples of each class", traces[0].x), yaxis: axis("accuracy (%)"),
    });
}

function plotIncremental(card, rows) {
    const traces = [...groupsOf(rows, row => `${capacityOf(row)}, ${policyOf(row)}`)].map(([name, stages]) => ({
        name: shortened(name, 60), mode: "lines+markers",
        x: stages.map(row => Number(row.classes)), y: stages.map(row => 100 * row.accuracy_mean),
        error_y: {array: stages.map(row => 100 * row.accuracy_std), thickness: 1, width: 2},
        hovertext: stages.map(row => tooltip([name, `${row.classes} classes, ${digits(Number(row.examples_mean))} examples`,
                                              `accuracy: ${accuracyOf(row)}`])),
    }));
    plot(card, traces, {height: 440, showlegend: true, legend: {orientation: "h", y: -0.18},
                        xaxis: axis("classes learnt", {tickformat: ",d"}), yaxis: axis("accuracy (%)")});
}

/** The classes present share the memory equally, so a stage's count of examples tells each one's part. */
function plotContents(card, rows) {
    const most = Math.max(...rows.map(row => Number(row.classes)));
    const traces = Array.from({length: most}, (_, earlier) => {
        const stages = rows.filter(row => row.classes > earlier);
        const parts = stages.map(row => row.examples_mean / row.classes);
        return {
            type: "bar", name: String(earlier + 1), marker: {line: {color: "white", width: 0.5}},
            x: stages.map(row => Number(row.classes)), y: parts,
            hovertext: stages.map((row, i) => tooltip([`${row.classes} classes, ${digits(parts[i])} examples a class`,
                                                       `accuracy: ${accuracyOf(row)}`])),
        };
    });
    plot(card, traces, {height: 420, barmode: "stack", legend: {title: {text: "class, by arrival"}},
                        xaxis: axis("classes learnt", {tickformat: ",d"}), yaxis: axis("examples in memory")});
}

/** `tables` holds the text of the run's CSV files by name, and `tag` is an accelerator's part of those. */
function addNvmExperiments(tables, tag) {
    const rowsOf = name => csvRows(tables?.[tag ? `${name}.${tag}.csv` : `${name}.csv`] ?? "");
    const [pairs, stages] = ["pairs", "incremental"].map(rowsOf);
    if (pairs.length > 0) addPairs(pairs);
    if (stages.length > 0) {
        addChosenGroup("Class-incremental accuracy", "class order", groupsOf(stages, row => row.class_order), plotIncremental);
        addChosenGroup("Contents of the memory at each stage", "memory",
                       groupsOf(stages, row => `${capacityOf(row)}, ${policyOf(row)}, ${row.class_order}`), plotContents,
                       "Each class is drawn with the mean number of examples of those present.");
    }
}
