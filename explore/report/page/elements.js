// The parts of a page. Strings go in as text nodes, so nothing from a result can become markup.

function element(tag, className, ...children) {
    const node = document.createElement(tag);
    if (className) node.className = className;
    node.append(...children);
    return node;
}

function add(tag, className, ...children) {
    return document.querySelector("main").appendChild(element(tag, className, ...children));
}

function addHeader(title, subtitle) {
    document.title = `${title} · nearsim`;
    add("header", "", element("h1", "", title), element("p", "", subtitle));
}

function addTiles(pairs) {
    add("div", "tiles", ...pairs.map(([name, value]) => element("div", "tile", name, element("b", "", value))));
}

function addCard(title, {note, wide} = {}) {
    const card = add("section", wide ? "wide" : "", element("h3", "", title));
    if (note) card.append(element("p", "", note));
    return card;
}

function addFolded(title, content) {
    add("section", "wide", element("details", "", element("summary", "", title), content));
}

/** A column is right-aligned if all its cells look like numbers. */
function table(header, rows) {
    const numeric = header.map((_, i) => rows.every(row => /^[-+]?\d\S*( \S{1,5})?( [±(].*)?$|^–$/.test(row[i])));
    const line = (tag, cells) =>
        element("tr", "", ...cells.map((cell, i) => element(tag, numeric[i] ? "number" : "", cell)));
    return element("div", "table", element("table", "", line("th", header), ...rows.map(row => line("td", row))));
}

/** A labelled menu in `parent`. Returns the menu, whose `value` is one of `options`. */
function choice(parent, label, options, chosen, onChange, textOf = option => option || "–") {
    const menu = element("select", "", ...options.map(option => new Option(textOf(option), option)));
    if (options.includes(chosen)) menu.value = chosen;
    menu.addEventListener("change", onChange);
    parent.append(element("label", "", label, menu));
    return menu;
}

function choices(card) {
    return card.appendChild(element("div", "choices"));
}

function distinct(values) {
    return [...new Set(values)];
}
