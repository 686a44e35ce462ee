// On the way to another page, Streamlit adds up to three entries to the history, some without the view's state.
// Back would stop at each. So an action of the user adds one entry, and later addresses take its place.
if (!window.evalsightHistory) {
  window.evalsightHistory = true;
  const push = history.pushState.bind(history);
  let acted = false;
  history.pushState = (...entry) => {
    if (acted) push(...entry);
    else history.replaceState(...entry);
    acted = false;
  };
  for (const name of ["pointerdown", "click", "keydown"]) addEventListener(name, () => (acted = true), true);
  addEventListener("popstate", () => (acted = false), true);
}
