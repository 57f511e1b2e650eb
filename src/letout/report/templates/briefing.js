const outOfDate = document.getElementById("out-of-date");
function checkAge() {
  outOfDate.hidden = Date.now() <= Number(outOfDate.dataset.expires);
}
checkAge();
setInterval(checkAge, 60_000);

// Each button shows one service day, from 04:00 to 04:00.
for (const button of document.querySelectorAll(".days button")) {
  button.onclick = async () => {
    for (const other of button.parentElement.children) other.setAttribute("aria-pressed", other === button);
    const chart = await drawChart(button.closest(".site").querySelector(".chart"));
    const start = Date.parse(`${button.dataset.day}T04:00Z`);
    const ends = button.dataset.day && [start, start + 86_400_000].map((end) => new Date(end).toISOString().slice(0, 16));
    Plotly.relayout(chart, ends ? { "xaxis.range": ends } : { "xaxis.autorange": true });
  };
}

document.getElementById("find")?.addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  for (const item of document.querySelectorAll(".findable")) {
    const names = [...item.querySelectorAll("h3, h4, .when")].map((name) => name.textContent).join(" ");
    item.hidden = !names.toLowerCase().includes(wanted);
  }
  for (const list of document.querySelectorAll("#actions > .card:has(.event)")) {
    list.hidden = !list.querySelector(".event:not([hidden])");
    list.open = Boolean(wanted);
  }
});

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folds = [...document.querySelectorAll("details.on-paper:not([open])")];
  folds.forEach((fold) => (fold.open = true));
  addEventListener("afterprint", () => folds.forEach((fold) => (fold.open = false)), { once: true });
});
