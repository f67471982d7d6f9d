// What a classifier got right.

function addConfusion({classes, counts}, title = "Confusion matrix") {
    const totals = counts.map(row => row.reduce((sum, count) => sum + count, 0));
    const cells = counts.map((row, y) => row.map(count => (totals[y] ? 100 * count / totals[y] : 0)));
    plotHeatMap(addCard(title), {
        classes, cells, range: [0, 100],
        titles: {x: "predicted class", y: "actual class", colour: "share of the actual class (%)"},
        label: (y, x) => counts[y][x] || "",
        tell: (y, x) => [`actual ${classes[y]}, predicted ${classes[x]}`,
                         `${counts[y][x]} samples, ${digits(cells[y][x])}%`],
    });
}
