export function improveForms() {
  const filters = document.getElementById("filters");
  if (filters) improveFilters(filters);
  for (const form of document.querySelectorAll("form[method=post]")) guard(form);
}

function improveFilters(form) {
  // Empty fields stay out of the address, which people share.
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
  });

  const unfold = form.querySelector(".unfold");
  unfold.addEventListener("click", () => {
    unfold.setAttribute("aria-expanded", form.classList.toggle("unfolded"));
  });

  const menu = form.querySelector(".menu");
  const summary = menu.querySelector("summary");
  document.addEventListener("click", ({ target }) => {
    if (!menu.contains(target)) menu.open = false;
  });
  menu.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    menu.open = false;
    summary.focus();
  });
  menu.addEventListener("change", () => {
    const chosen = [...menu.querySelectorAll("[name=type]:checked")];
    const first = chosen[0]?.parentElement.textContent ?? "Any type";
    summary.textContent = chosen.length > 1 ? `${chosen.length} types` : first;
  });
}

// A change of types runs the models, so say that it takes time, and send it once.
function guard(form) {
  const setBusy = (busy) => {
    form.ariaBusy = busy;
    const note = form.querySelector(".busy");
    if (note) note.textContent = busy ? "Reading the stored events…" : "";
  };
  form.addEventListener("submit", (event) => {
    const question = event.submitter?.dataset.confirm;
    if (form.ariaBusy === "true" || (question && !confirm(question))) event.preventDefault();
    else setBusy(true);
  });
  addEventListener("pageshow", () => setBusy(false));
}
