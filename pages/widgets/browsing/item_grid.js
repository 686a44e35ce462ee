// Shows the cards that item_grid.py wrote, and reports which one was clicked.
export default function ({ data, parentElement, setTriggerValue }) {
  const grid = parentElement.querySelector(".es-grid");
  grid.innerHTML = data.cards;
  grid.onclick = (event) => {
    const card = event.target.closest("[data-id]");
    if (card) setTriggerValue("opened", card.dataset.id);
  };
}
