const MOST_ARROWS = 60, MOST_ROWS = 200;
const figure = (value) => value?.toLocaleString("en", { maximumFractionDigits: value < 1 ? 2 : value < 100 ? 1 : 0 }) ?? "–";
const share = (value) => (value == null ? "–" : `${figure(100 * value)}%`);
const centreOf = (district) => DATA.ground.centres[district];
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function list(name, summary, rows) {
  document.getElementById(`${name}-summary`).textContent = summary;
  const body = document.getElementById(`${name}-rows`);
  body.replaceChildren();
  for (const cells of rows.slice(0, MOST_ROWS)) {
    const row = body.insertRow();
    cells.forEach((text, at) => Object.assign(row.insertCell(), { textContent: text, className: at ? "number" : "" }));
  }
}

// Show a section now, and again whenever one of its controls changes.
function section(name, show) {
  const form = document.getElementById(name);
  if (!form) return;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", (event) => show(form.elements, event.target.name));
  show(form.elements);
}

section("clusters", ({ end, weekday, hour, clock, weather }, changed) => {
  if (changed === "hour" && weekday.value === "week") weekday.selectedIndex = 1;
  const week = weekday.value === "week";
  clock.value = week ? "all" : `${hour.value.padStart(2, "0")}:00`;
  const clusters = (DATA.clusters[`${end.value} ${week ? "week" : `${weekday.value} ${hour.value}`}`] ?? [])
    .map(([x, y, radius, district, byWeather]) => {
      const [trips, heat] = byWeather[weather.value];
      return { x, y, radius, trips, heat, district: district ?? "Outside the districts" };
    })
    .sort((one, other) => other.trips - one.trips);
  const summary = clusters.length ? `${clusters.length} clusters, busiest first` : "Too few trips to cluster.";
  list("clusters", summary, clusters.map((one) => [one.district, figure(one.trips), one.heat]));
  drawMap("clusters", () => [{
    x: clusters.map((one) => one.x), y: clusters.map((one) => one.y), mode: "markers", hoverinfo: "text",
    text: clusters.map((one) => `<b>${plain(one.district)}</b><br>${figure(one.trips)} trips an hour, heat ${one.heat}<br>radius ${figure(one.radius)} m`),
    marker: {
      size: clusters.map((one) => Math.max(6, 44 * Math.sqrt(one.trips / clusters[0].trips))),
      color: clusters.map((one) => one.heat), cmin: 0, cmax: 100, opacity: 0.85, line: { color: "#fff", width: 1 },
      colorscale: [[0, "#f6e58d"], [0.5, ORANGE], [0.8, VERMILION], [1, "#8c1d04"]],
      colorbar: { title: { text: "Heat" }, thickness: 8, len: 0.35, x: 0.01, y: 0.99, yanchor: "top", outlinewidth: 0 },
    },
  }], () => DATA.clusters[`${end.value} week`] ?? []);
});

drawChart(document.querySelector("#rhythm .chart")).then((chart) => chart.on("plotly_click", ({ points }) => {
  const form = document.getElementById("clusters");
  if (!form) return;
  const [day, hour] = points[0].pointIndex;
  form.elements.weekday.selectedIndex = day + 1;
  form.elements.hour.value = hour;
  form.dispatchEvent(new Event("input"));
  form.scrollIntoView({ behavior: "smooth" });
}));

// Whether districts that match the terms come in their order.
function passes(districts, terms) {
  let matched = 0;
  for (const district of districts) if (matched < terms.length && folded(district).includes(terms[matched])) matched++;
  return matched === terms.length;
}

section("flows", ({ support, share: shown, steps, search }) => {
  const [most, least] = [DATA.flows[0][2], DATA.flows.at(-1)[2]];
  const bar = least * (most / least) ** (support.value / 100);
  shown.value = share(bar);
  const terms = folded(search.value).split(/[>→]/).map((term) => term.trim()).filter(Boolean);
  const flows = DATA.flows.filter(([districts, , support]) =>
    support >= bar * (1 - 1e-9) && districts.length >= (steps?.value ?? 2) && passes(districts, terms));
  const parts = [
    `${figure(flows.length)} ${flows.length === 1 ? "flow" : "flows"}`,
    flows.length > MOST_ARROWS && DATA.ground && `the first ${MOST_ARROWS} drawn`,
    flows.length > MOST_ROWS && `the first ${MOST_ROWS} listed`,
  ];
  const rows = flows.map(([districts, trips, support]) => [districts.join(" → "), figure(trips), share(support)]);
  list("flows", parts.filter(Boolean).join(", "), rows);
  drawMap("flows", () => flows.slice(0, MOST_ARROWS).map(([districts, trips], at) => {
    const strength = trips / flows[0][1];
    const stops = districts.map(centreOf);
    return arrow(stops, 0.8 + 6 * strength, BLUE, `${rows[at][0]}: ${rows[at][1]} trips`, 0.35 + 0.5 * strength);
  }).reverse(), () => DATA.flows.slice(0, MOST_ARROWS).flatMap(([districts]) => districts.map(centreOf)));
});

section("crowds", ({ venue, kind, direction }, changed) => {
  const { name, at, rows: all } = DATA.venues[venue.value];
  if (!changed || changed === "venue") {
    const kinds = [...new Set(all.toSorted((one, other) => other.events - one.events).map((row) => row.type))];
    kind.replaceChildren(...kinds.map((type) => new Option(type[0].toUpperCase() + type.slice(1).replace("_", " "), type)));
    if (!all.some((row) => row.direction === direction.value)) direction.value = all[0].direction;
  }
  const rows = all.filter((row) => row.type === kind.value && row.direction === direction.value);
  const total = (column) => figure(rows.reduce((sum, row) => sum + row[column], 0));
  let summary = rows.length ? `${total("trips")} trips a day, at any time` : "No such trips.";
  if (rows[0]?.events) {
    summary = `${total("trips")} trips an event, over ${rows[0].events} ${rows[0].events === 1 ? "event" : "events"}`;
    summary += rows[0].ordinary_trips == null ? "; no ordinary night to compare" : `; ${total("ordinary_trips")} on an ordinary night`;
  }
  list("crowds", summary, rows.map((row) => [row.district, figure(row.trips), figure(row.ordinary_trips), share(row.share)]));
  const drawn = at ? rows.filter((row) => row.trips && Object.hasOwn(DATA.ground.centres, row.district)).slice(0, 25) : [];
  drawMap("crowds", () => {
    const arrows = drawn.map((row) => {
      const stops = [at, centreOf(row.district)];
      const colour = row.ordinary_share != null && row.share > row.ordinary_share ? ORANGE : BLUE;
      const text = `${row.district}: ${share(row.share)} of trips, against ${share(row.ordinary_share)}`;
      return arrow(direction.value === "to" ? stops : stops.reverse(), 0.8 + 7 * row.trips / drawn[0].trips, colour, text);
    });
    const marker = { size: 12, color: "#1c2733", line: { color: "#fff", width: 2 } };
    return [...arrows.reverse(), { x: [at?.[0]], y: [at?.[1]], text: plain(name), hoverinfo: "text", mode: "markers", marker }];
  }, () => (drawn.length ? [at, ...drawn.map((row) => centreOf(row.district))] : []));
});
